package deploy

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"rouse/e2e/internal/mailserver"
	"rouse/e2e/internal/program"
	"rouse/e2e/internal/testutil"
)

// A Binary is the deployment that "rouse serve" makes.
type Binary struct {
	// MailServer is the mail server that was started for it.
	MailServer *mailserver.Server
	Engine     *program.Process
	// These are the values of --data, --listen and --smtp at the next start.
	DataDir, Address, SMTP string

	secret string
}

// NewBinary prepares a deployment under dir that mails to a server, and does not start it.
func NewBinary(dir string, mails *mailserver.Server) *Binary {
	return &Binary{MailServer: mails, SMTP: mails.URL(), DataDir: filepath.Join(dir, "data"), Address: "127.0.0.1:0"}
}

// LaunchBinary starts a deployment under dir, which the caller must close.
func LaunchBinary(dir string) (*Binary, error) {
	mails, err := mailserver.Start()
	if err != nil {
		return nil, err
	}
	b := NewBinary(dir, mails)
	return b, b.Serve()
}

// PrepareBinary returns a deployment for one test, not yet started.
func PrepareBinary(t *testing.T) *Binary {
	t.Helper()
	mails, err := mailserver.Start()
	testutil.Must(t, err)
	t.Cleanup(func() { mails.Close() })
	return NewBinary(t.TempDir(), mails)
}

// StartBinary starts a deployment that the test may stop and start.
func StartBinary(t *testing.T) *Binary {
	t.Helper()
	b := PrepareBinary(t)
	b.ServeAs(t, b.serveCommand())
	return b
}

// RestoreBinary serves a backup from a new folder.
func RestoreBinary(t *testing.T, file string) *Binary {
	t.Helper()
	b := PrepareBinary(t)
	_, err := program.Run("", "", "", "restore", file, "--data", b.DataDir)
	testutil.Must(t, err)
	b.ServeAs(t, b.serveCommand())
	return b
}

// ServeArgs returns the arguments that start the engine.
func (b *Binary) ServeArgs() []string {
	return []string{"serve", "--data", b.DataDir, "--listen", b.Address, "--smtp", b.SMTP, "--from", "rouse@example.com", "--fallback", "fallback@example.com"}
}

func (b *Binary) serveCommand() *exec.Cmd {
	return program.Command(program.Path, nil, b.ServeArgs()...)
}

// ServeAs starts the engine for the first time, and stops it when the test ends.
func (b *Binary) ServeAs(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	testutil.Must(t, b.ServeBy(cmd))
	t.Cleanup(func() { b.Engine.Finish(t) })
}

// Serve starts the engine, on the port that it had before if there was one.
func (b *Binary) Serve() error { return b.ServeBy(b.serveCommand()) }

// ServeBy is Serve with a command that the test has changed.
func (b *Binary) ServeBy(cmd *exec.Cmd) (err error) {
	b.Engine, err = program.Start(cmd)
	if err != nil {
		return err
	}
	b.Address, err = b.Engine.Expect(`serving at http://(\S+)\n`)
	if err != nil {
		b.Engine.Kill()
		return err
	}
	token, err := os.ReadFile(filepath.Join(b.DataDir, "admin.token"))
	b.secret = strings.TrimSpace(string(token))
	return err
}

// URL implements Deployment.
func (b *Binary) URL() string { return "http://" + b.Address }

// AdminToken implements Deployment.
func (b *Binary) AdminToken() string { return b.secret }

// Mails implements Deployment.
func (b *Binary) Mails() ([]mailserver.Mail, error) { return b.MailServer.Mails() }

// Close stops the engine and its mail server.
func (b *Binary) Close() error {
	err := b.Engine.Stop(syscall.SIGTERM)
	if err != nil {
		err = fmt.Errorf("the engine did not end cleanly: %w\n%s", err, b.Engine.Output())
	}
	return errors.Join(err, b.MailServer.Close())
}
