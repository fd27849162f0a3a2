//go:build peers

package peers

import (
	"encoding/json"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/mailserver"
	"rouse/e2e/internal/program"
	"rouse/e2e/internal/testutil"
)

// withMailpit is a binary whose mail goes to Mailpit, and is read back as
// Mailpit understood it.
type withMailpit struct {
	*deploy.Binary
	api string
}

func (m withMailpit) Mails() ([]mailserver.Mail, error) {
	list, err := getJSON[struct{ Messages []struct{ ID string } }](m.api + "/messages")
	if err != nil {
		return nil, err
	}
	var mails []mailserver.Mail
	for _, listed := range slices.Backward(list.Messages) {
		message, err := getJSON[struct {
			To                  []struct{ Address string }
			Subject, Text, HTML string
		}](m.api + "/message/" + listed.ID)
		if err != nil {
			return nil, err
		}
		for _, to := range message.To {
			mails = append(mails, mailserver.Mail{To: to.Address, Subject: message.Subject, Text: message.Text, HTML: message.HTML})
		}
	}
	return mails, nil
}

func getJSON[Answer any](url string) (answer Answer, err error) {
	response, err := http.Get(url)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	err = json.NewDecoder(response.Body).Decode(&answer)
	return answer, err
}

func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testutil.Must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

func TestPeerMailpitReceivesThePageOfAFailedRepair(t *testing.T) {
	t.Parallel()
	web, smtp := freeAddress(t), freeAddress(t)
	program.Background(t, program.Command(testutil.RequireProgram(t, "mailpit"), nil, "--listen", web, "--smtp", smtp,
		"--database", filepath.Join(t.TempDir(), "mail.db"), "--disable-version-check", "--smtp-disable-rdns"))
	on := withMailpit{Binary: deploy.StartBinary(t), api: "http://" + web + "/api/v1"}
	testutil.Await(t, "Mailpit to start", func() bool {
		_, err := on.Mails()
		return err == nil
	})
	testutil.Must(t, on.Engine.Stop(syscall.SIGTERM))
	on.SMTP = "smtp://" + smtp
	testutil.Must(t, on.Serve())

	f := fixture.New(t, on)
	f.Toy.BreakPermanently()
	f.Watch(fixture.Restarting)
	page := f.AwaitMail("duty", "")
	link := fixture.LinkIn(t, page)
	testutil.WantText(t, "the text", page.Text, "no workers are left", "the disk is full")
	testutil.WantText(t, "the HTML", page.HTML, "the disk is full", link)
	testutil.Open(t, http.MethodPost, link)
	f.AwaitCheckAlert("ACKNOWLEDGED")
	f.Toy.Down.Store(false)
	f.AwaitMail("duty", "RESOLVED")

	f.Apply(fixture.OneStage)
	f.Raise("Störung: 磁盘\nBcc: other@example.com")
	f.AwaitMail("duty", "Störung: 磁盘 Bcc: other@example.com")
}
