// Local is `make local`: it emulates AWS for `sam local`, and prints the mail.
package main

import (
	"flag"
	"fmt"
	"net"
	"strings"
	"time"

	"rouse/e2e/emulator"
	"rouse/shared/text"
)

const folder = ".aws-sam/local"

const ready = `DynamoDB, Step Functions and SES are emulated at %s. In another terminal:

  sam build
  sam local start-api
  sam local invoke ApiFunction --event %[2]s/api.json

  export ROUSE_URL=%s ROUSE_TOKEN=$(cat %[2]s/admin.token)
  rouse raise Ops "Disk full on db1"

Without Docker, the same API is at %[4]s. For Docker Engine on
Linux, see docs/reference/aws.md. Mail is printed here. Ctrl-C ends it and forgets all.
`

func main() {
	host := flag.String("listen", "127.0.0.1", "the IP address at which containers reach the emulators")
	flag.Parse()
	emulator.Main(func(t emulator.T) {
		if net.ParseIP(*host) == nil {
			t.Fatalf("%q is not an IP address such as 172.17.0.1", *host)
		}
		local := emulator.StartLocal(t, net.JoinHostPort(*host, emulator.LocalPort), emulator.Path(t, folder))
		fmt.Printf(ready, local.Address, folder, emulator.LocalURL, local.URL)
		for shown := 0; t.Context().Err() == nil && !t.Failed(); time.Sleep(200 * time.Millisecond) {
			for _, m := range local.Mail()[shown:] {
				show(m)
				shown++
			}
		}
	})
}

func show(m emulator.Mail) {
	fmt.Printf("\n%s to %s: %s\n", m.At.Format(time.TimeOnly), m.To, text.Printable(m.Subject))
	for line := range strings.Lines(m.Text) {
		fmt.Println("  |", text.Printable(strings.TrimRight(line, "\r\n")))
	}
}
