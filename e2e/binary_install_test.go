//go:build linux

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// An account is a user who is not root, with a scratch home and only stubs on the PATH.
type account struct {
	t    *testing.T
	home string
}

func newAccount(t *testing.T) account {
	home, err := os.MkdirTemp("", "rouse-home-")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(home) })
	must(t, os.Chmod(home, 0o777))
	program, err := os.ReadFile(rouse)
	must(t, err)
	stub := []byte("#!/bin/sh\necho \"${0##*/} $*\" >>\"$HOME/calls\"\n")
	// A child that another test forks meanwhile would keep these files busy.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	for name, content := range map[string][]byte{"rouse": program, "systemctl": stub, "loginctl": stub} {
		must(t, os.WriteFile(filepath.Join(home, name), content, 0o755))
	}
	return account{t, home}
}

func (a account) command(args ...string) *exec.Cmd {
	cmd := command(filepath.Join(a.home, "rouse"), []string{"PATH=" + a.home, "HOME=" + a.home}, args...)
	cmd.Dir = a.home
	if os.Geteuid() == 0 {
		const nobody = 65534
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}

func (a account) want(status int, stdin string, args ...string) string {
	a.t.Helper()
	cmd := a.command(args...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if exitStatus(err) != status {
		a.t.Fatalf("%s: %v, want exit status %d:\n%s", args, err, status, out)
	}
	return string(out)
}

// read returns "" for a file that is not there.
func (a account) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(a.home, name))
	return string(content)
}

const (
	userUnit  = ".config/systemd/user/rouse-agent.service"
	userToken = ".config/rouse-agent/token"
)

func TestInstalledUnitRunsTheAgent(t *testing.T) {
	t.Parallel()
	s, user := newFixture(t, ownBinary(t)), newAccount(t)
	s.apply("{kind: ProcessServer, name: db1}")
	token := s.token("--server", "db1")
	must(t, os.WriteFile(filepath.Join(user.home, "trusted.yaml"), nil, 0o644))
	install := []string{"agent", "install", "--server", "db1", "--url", s.on.URL(), "--trust", "trusted.yaml"}

	plan := user.want(0, "", append(install, "--dry-run")...)
	wantText(t, "the refusal", user.want(1, s.on.AdminToken(), install...), "nothing was installed", "not a server's")
	if left := user.read(userUnit) + user.read(userToken) + user.read("calls"); left != "" {
		t.Fatalf("something was installed: %s", left)
	}

	said := user.want(0, token, install...)
	unit := user.read(userUnit)
	wantText(t, "the plan", plan, unit, "--trust "+user.home+"/trusted.yaml", "WantedBy=default.target")
	wantText(t, "the calls", user.read("calls"), "systemctl --user enable rouse-agent", "systemctl --user restart rouse-agent", "enable-linger")
	wantText(t, "the advice", said, "NOPASSWD: /usr/bin/systemctl restart")
	if strings.Contains(said+unit+user.read("calls"), token) {
		t.Error("the token shows")
	}

	args := strings.Fields(regexp.MustCompile(`ExecStart=.*`).FindString(unit))[1:]
	for _, c := range []struct {
		flags  []string
		status int
	}{{nil, 78}, {[]string{"--service"}, 0}} {
		agent := background(t, user.command(append(args, c.flags...)...))
		s.terminateAgent(agent)
		status := exitStatus(agent.wait())
		if status != c.status {
			t.Errorf("with %v, a terminated agent exits with %d", c.flags, status)
		}
	}

	must(t, os.Chmod(filepath.Join(user.home, userToken), 0o644))
	wantText(t, "the refusal", user.want(1, "", args...), "chmod 600")

	user.want(0, "", "agent", "uninstall")
	if left := user.read(userUnit) + user.read(userToken); left != "" {
		t.Errorf("something is left: %s", left)
	}
}

func (s *fixture) terminateAgent(agent *process) {
	s.t.Helper()
	id, err := agent.expect(`opened a session.* session=(\w+)`)
	must(s.t, err)
	s.run("session", "terminate", id, "--yes")
}

// A dry run connects to nothing.
func TestInstallRefusesWhatTheAgentWould(t *testing.T) {
	t.Parallel()
	user := newAccount(t)
	plan := func(status int, flags ...string) string {
		return user.want(status, "", append([]string{"agent", "install", "--dry-run", "--server", "db1"}, flags...)...)
	}
	const secure, urls = "https://a.example.com", "https://a.example.com,http://b.example.com"
	wantText(t, "the refusal", plan(1, "--url", urls), "http://b.example.com is plain HTTP")
	wantText(t, "the plan", plan(0, "--url", urls, "--allow-http"), " --allow-http\n")
	wantText(t, "the refusal", plan(1), "no engine is named")
	wantText(t, "the refusal", plan(1, "--url", secure, "--trust", "missing"), "cannot read missing")
	wantText(t, "the refusal", plan(2, "--url", secure, "--trust", ""), "--trust needs the path")
}
