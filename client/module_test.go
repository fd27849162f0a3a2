//go:build unix

package client_test

import (
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rouse/client"
	"rouse/infra/standalone"
	"rouse/shared/protocol"
)

// The test follows the manual: it runs the page's commands, and saves its program.
func TestModuleOutsideTheCheckoutCanUseTheClient(t *testing.T) {
	home := t.TempDir()
	runIn(t, home, []string{"REPOSITORY=file://" + commitWorkingFiles(t)}, "sh", "-ec", manualScript(t))
	module := filepath.Join(home, "raiser")
	if _, err := os.Stat(filepath.Join(module, "go.sum")); err == nil {
		t.Error("the build needed other modules, though the manual says that it needs none")
	}

	url, token := serveEngine(t)
	engine := mustValue(client.New(url, token))(t)
	const definitions = "{kind: AlertSource, name: Ops, escalation: Duty}\n---\n{kind: AlertEscalation, name: Duty, address: duty@example.com}"
	mustValue(engine.Apply(t.Context(), protocol.ApplyRequest{Files: []protocol.File{{Name: "ops.yaml", Content: definitions}}}))(t)
	printed := runIn(t, module, []string{"ROUSE_URL=" + url, "ROUSE_TOKEN=" + token}, "./raiser")

	alerts := mustValue(engine.Alerts(t.Context(), "", client.Paging{}))(t).Items
	if len(alerts) != 1 || alerts[0].Summary != "Disk full" || printed != alerts[0].ID+" OPEN\n" {
		t.Errorf("the program printed %q, and the engine has %+v", printed, alerts)
	}
}

// manualScript joins the code blocks of the page's instructions into a shell script.
func manualScript(t *testing.T) string {
	t.Helper()
	page := string(mustValue(os.ReadFile("../docs/reference/go-client.md"))(t))
	_, section, _ := strings.Cut(page, "\n## Using it from your own module\n")
	section, _, _ = strings.Cut(section, "\n## ")
	var script strings.Builder
	for _, block := range regexp.MustCompile("(?s)```(sh|go)\n(.*?)```").FindAllStringSubmatch(section, -1) {
		if block[1] == "go" {
			script.WriteString("cat > main.go <<'END'\n" + block[2] + "END\n")
		} else {
			script.WriteString(block[2])
		}
	}
	if script.Len() == 0 {
		t.Fatal("found no instructions in go-client.md")
	}
	return script.String()
}

// commitWorkingFiles returns a new repository that holds the module as it is now,
// with its uncommitted changes.
func commitWorkingFiles(t *testing.T) (repository string) {
	t.Helper()
	repository = t.TempDir()
	runIn(t, repository, nil, "git", "init", "--quiet", "--bare")
	env := []string{"GIT_DIR=" + repository, "GIT_WORK_TREE=."}
	runIn(t, "..", env, "git", "add", "--all")
	runIn(t, "..", env, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--quiet", "--message=Working files")
	return repository
}

// runIn keeps out the caller's git settings and Go workspace. A git hook's
// variables would otherwise point at the real repository.
func runIn(t *testing.T, dir string, env []string, program string, args ...string) (output string) {
	t.Helper()
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "GIT_") })
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	cmd.Env = slices.Concat(inherited, []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GOWORK=off"}, env)
	combined, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, combined)
	}
	return string(combined)
}

// serveEngine runs an engine on loopback until the test ends.
func serveEngine(t *testing.T) (url, adminToken string) {
	t.Helper()
	server := mustValue(standalone.Start(standalone.Config{
		DataDir: filepath.Join(t.TempDir(), "engine"), Listen: "127.0.0.1:0", Log: slog.New(slog.DiscardHandler),
		SMTP: "inbox:", From: "rouse@example.com", Fallback: "fallback@example.com",
	}))(t)
	stopped := make(chan error)
	go func() { stopped <- server.Wait(t.Context()) }()
	t.Cleanup(func() {
		if err := <-stopped; err != nil {
			t.Error(err)
		}
	})
	saved := mustValue(os.ReadFile(server.AdminTokenFile()))(t)
	return server.URL(), strings.TrimSpace(string(saved))
}
