package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// A binary is the deployment that "rouse serve" makes.
type binary struct {
	*mailServer
	engine       *process
	dataDir      string
	address      string
	smtp, secret string
}

// deploy starts the deployment that the scenarios share.
func deploy(dir string) (deployment, error) {
	b, err := newBinary(dir)
	if err != nil {
		return nil, err
	}
	return b, b.serve()
}

func newBinary(dir string) (*binary, error) {
	mails, err := startMailServer()
	if err != nil {
		return nil, err
	}
	return &binary{mailServer: mails, smtp: mails.url, dataDir: filepath.Join(dir, "data"), address: "127.0.0.1:0"}, nil
}

// ownBinary starts a deployment that the test may stop and start.
func ownBinary(t *testing.T) *binary {
	t.Helper()
	b, err := newBinary(t.TempDir())
	must(t, err)
	t.Cleanup(func() { b.server.Close() })
	must(t, b.serve())
	t.Cleanup(func() { b.engine.finish(t) })
	return b
}

func (b *binary) serveArgs() []string {
	return []string{"serve", "--data", b.dataDir, "--listen", b.address, "--smtp", b.smtp, "--from", "rouse@example.com", "--fallback", "fallback@example.com"}
}

// serve starts the engine, on the port that it had before if there was one.
func (b *binary) serve() error { return b.serveBy(command(rouse, nil, b.serveArgs()...)) }

func (b *binary) serveBy(cmd *exec.Cmd) (err error) {
	b.engine, err = launch(cmd)
	if err != nil {
		return err
	}
	b.address, err = b.engine.expect(`serving at http://(\S+)\n`)
	if err != nil {
		b.engine.kill()
		return err
	}
	token, err := os.ReadFile(filepath.Join(b.dataDir, "admin.token"))
	b.secret = strings.TrimSpace(string(token))
	return err
}

func (b *binary) URL() string        { return "http://" + b.address }
func (b *binary) AdminToken() string { return b.secret }

func (b *binary) Close() error {
	err := b.engine.stop(syscall.SIGTERM)
	if err != nil {
		err = fmt.Errorf("the engine did not end cleanly: %w\n%s", err, b.engine.said())
	}
	return errors.Join(err, b.server.Close())
}
