//go:build linux

package binary

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/program"
	"rouse/e2e/internal/testutil"
)

// An account is a user who is not root, with a scratch home and only stubs on the PATH.
type account struct {
	t    *testing.T
	home string
}

func newAccount(t *testing.T) account {
	home, err := os.MkdirTemp("", "rouse-home-")
	testutil.Must(t, err)
	t.Cleanup(func() { os.RemoveAll(home) })
	testutil.Must(t, os.Chmod(home, 0o777))
	executable, err := os.ReadFile(program.Path)
	testutil.Must(t, err)
	stub := []byte("#!/bin/sh\necho \"${0##*/} $*\" >>\"$HOME/calls\"\n")
	// A child that another test forks meanwhile would keep these files busy.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	for name, content := range map[string][]byte{"rouse": executable, "systemctl": stub, "loginctl": stub} {
		testutil.Must(t, os.WriteFile(filepath.Join(home, name), content, 0o755))
	}
	return account{t, home}
}

func (a account) command(args ...string) *exec.Cmd {
	cmd := program.Command(filepath.Join(a.home, "rouse"), []string{"PATH=" + a.home, "HOME=" + a.home}, args...)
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
	if program.ExitStatus(err) != status {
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
	f, user := fixture.New(t, deploy.StartBinary(t)), newAccount(t)
	f.Apply("{kind: ProcessServer, name: db1}")
	token := f.CreateToken("--server", "db1")
	testutil.Must(t, os.WriteFile(filepath.Join(user.home, "trusted.yaml"), nil, 0o644))
	install := []string{"agent", "install", "--server", "db1", "--url", f.Deployment.URL(), "--trust", "trusted.yaml"}

	plan := user.want(0, "", append(install, "--dry-run")...)
	testutil.WantText(t, "the refusal", user.want(1, f.Deployment.AdminToken(), install...), "nothing was installed", "not a server's")
	if left := user.read(userUnit) + user.read(userToken) + user.read("calls"); left != "" {
		t.Fatalf("something was installed: %s", left)
	}

	said := user.want(0, token, install...)
	unit := user.read(userUnit)
	testutil.WantText(t, "the plan", plan, unit, "--trust "+user.home+"/trusted.yaml", "WantedBy=default.target")
	testutil.WantText(t, "the calls", user.read("calls"), "systemctl --user enable rouse-agent", "systemctl --user restart rouse-agent", "enable-linger")
	testutil.WantText(t, "the advice", said, "NOPASSWD: /usr/bin/systemctl restart")
	if strings.Contains(said+unit+user.read("calls"), token) {
		t.Error("the token shows")
	}

	args := strings.Fields(regexp.MustCompile(`ExecStart=.*`).FindString(unit))[1:]
	for _, c := range []struct {
		flags  []string
		status int
	}{{nil, 78}, {[]string{"--service"}, 0}} {
		agent := program.Background(t, user.command(append(args, c.flags...)...))
		terminateAgent(f, agent)
		status := program.ExitStatus(agent.Wait())
		if status != c.status {
			t.Errorf("with %v, a terminated agent exits with %d", c.flags, status)
		}
	}

	testutil.Must(t, os.Chmod(filepath.Join(user.home, userToken), 0o644))
	testutil.WantText(t, "the refusal", user.want(1, "", args...), "chmod 600")

	user.want(0, "", "agent", "uninstall")
	if left := user.read(userUnit) + user.read(userToken); left != "" {
		t.Errorf("something is left: %s", left)
	}
}

func terminateAgent(f *fixture.Fixture, agent *program.Process) {
	f.T.Helper()
	id, err := agent.Expect(`opened a session.* session=(\w+)`)
	testutil.Must(f.T, err)
	f.Run("session", "terminate", id, "--yes")
}

// A dry run connects to nothing.
func TestInstallRefusesWhatTheAgentWould(t *testing.T) {
	t.Parallel()
	user := newAccount(t)
	plan := func(status int, flags ...string) string {
		return user.want(status, "", append([]string{"agent", "install", "--dry-run", "--server", "db1"}, flags...)...)
	}
	const secure, urls = "https://a.example.com", "https://a.example.com,http://b.example.com"
	testutil.WantText(t, "the refusal", plan(1, "--url", urls), "http://b.example.com is plain HTTP")
	testutil.WantText(t, "the plan", plan(0, "--url", urls, "--allow-http"), " --allow-http\n")
	testutil.WantText(t, "the refusal", plan(1), "no engine is named")
	testutil.WantText(t, "the refusal", plan(1, "--url", secure, "--trust", "missing"), "cannot read missing")
	testutil.WantText(t, "the refusal", plan(2, "--url", secure, "--trust", ""), "--trust needs the path")
}
