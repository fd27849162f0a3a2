//go:build wine

package windows

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rouse/client"
	"rouse/shared/protocol"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/testutil"
)

// wine runs a Windows program. Its output goes to a file, since a service that
// it starts would hold a pipe open.
func wine(t *testing.T, stdin string, args ...string) (string, error) {
	output, err := os.CreateTemp(t.TempDir(), "output")
	testutil.Must(t, err)
	defer output.Close()
	cmd := exec.CommandContext(t.Context(), "wine", args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), output, output
	err = cmd.Run()
	said, _ := os.ReadFile(output.Name())
	return string(said), err
}

func TestWineServiceRepairsAndIsRemoved(t *testing.T) {
	if os.Getenv("WINEPREFIX") == "" {
		t.Fatal("this installs a service, so it needs a Wine prefix of its own; run: make test-windows")
	}
	drive := filepath.Join(os.Getenv("WINEPREFIX"), "drive_c")
	build := exec.Command("go", "build", "-buildvcs=false", "-o", filepath.Join(drive, "Program Files", "rouse.exe"), "rouse/cmd/rouse")
	build.Env = append(os.Environ(), "GOOS=windows", "GOARCH=amd64")
	out, err := build.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	f := fixture.New(t, deploy.StartBinary(t))
	definitions := f.Expand(fixture.Repair{
		Check: `if exist C:\up (exit 0) else (exit 1)`, Settle: "1m", Timeout: "1m",
		Script: "setlocal EnableDelayedExpansion\necho [!Data!]\necho up>C:\\up\n",
	}.YAML())
	f.Apply(definitions)
	testutil.Must(t, os.WriteFile(filepath.Join(drive, "trusted.yaml"), []byte(strings.ReplaceAll(definitions, "\n", "\r\n")), 0o600))
	token := f.CreateToken("--server", "web-{id}")
	agent := func(args ...string) {
		t.Helper()
		said, err := wine(t, token+"\r\n", append([]string{`C:\Program Files\rouse.exe`, "agent"}, args...)...)
		if err != nil {
			t.Fatalf("%s: %v\n%s", args, err, said)
		}
	}
	install := []string{"install", "--server", f.Expand("web-{id}"), "--url", f.Deployment.URL(), "--trust", `C:\trusted.yaml`, "--user", "LocalSystem"}

	agent(install...)
	f.AwaitCheckAlert("RESOLVED")
	f.WantMails("duty", "", 0)
	processes, err := f.API.Processes(t.Context(), client.Paging{})
	testutil.Must(t, err)
	testutil.Await(t, "the reaction's output", func() bool {
		process, err := f.API.Process(t.Context(), processes.Items[0].ID)
		return err == nil && process.State == protocol.Completed && process.Activities[0].Output == `[main; $(false) "quoted"]`+"\r\n"
	})

	agent("uninstall")
	if _, err := os.Stat(filepath.Join(drive, "ProgramData", "rouse-agent", "token")); !os.IsNotExist(err) {
		t.Errorf("the token file is left: %v", err)
	}

	// Only an agent that has stopped lets another into its data folder.
	testutil.Must(t, os.Remove(filepath.Join(drive, "up")))
	agent(install...)
	testutil.Await(t, "a second repair", func() bool {
		alerts := f.CheckAlerts()
		return len(alerts) == 2 && alerts[0].State == "RESOLVED"
	})
	agent("uninstall")
}
