//go:build unix

package service

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// A Host says who installs, and where files go.
type Host struct {
	UID             int
	Root            string // For root: the folder that holds etc and var.
	Home, ConfigDir string // For any other user.
}

func (h Host) isRoot() bool { return h.UID == 0 }

func (h Host) manager() *Manager {
	if h.isRoot() {
		return &Manager{host: h, TokenFile: filepath.Join(h.Root, "etc", Name, "token"), DataDir: filepath.Join(h.Root, "var/lib", Name)}
	}
	return &Manager{host: h, TokenFile: filepath.Join(h.ConfigDir, Name, "token"), DataDir: filepath.Join(h.Home, ".local/state", Name)}
}

// A Manager installs and removes the service.
type Manager struct {
	TokenFile string // Where Install puts the token.
	DataDir   string // The usual place for the data folder.

	host         Host
	definition   string // The path of the unit or property list.
	render       func(Spec) string
	logs, caveat string
	// restartExample is a command for the sudoers line.
	restartExample string

	start [][]string
	stop  []string
	// These commands are optional.
	loaded []string // Succeeds while the service must be stopped before it can be started.
	linger []string // Lets it run while its user is logged out.
	forget []string // Follows the removal of the definition.
}

// Local returns this machine's manager, for the user who runs the program.
func Local() (*Manager, error) {
	host := Host{UID: os.Geteuid(), Root: "/"}
	if !host.isRoot() {
		var err error
		if host.Home, err = os.UserHomeDir(); err != nil {
			return nil, err
		}
		if host.ConfigDir, err = os.UserConfigDir(); err != nil {
			return nil, err
		}
	}
	if runtime.GOOS == "darwin" {
		return Launchd(host), nil
	}
	return Systemd(host), nil
}

// Plan says what Install would write and run, or why it would refuse.
func (m *Manager) Plan(spec Spec) (string, error) {
	if _, err := m.checkSpec(spec); err != nil {
		return "", err
	}
	var plan strings.Builder
	fmt.Fprintf(&plan, "# %s\n%s\n", m.definition, m.render(spec))
	fmt.Fprintf(&plan, "# Private token file: %s\n# Data folder: %s\n", m.TokenFile, spec.DataDir)
	for _, command := range append(m.start, m.linger) {
		if command != nil {
			fmt.Fprintf(&plan, "# Then: %s\n", strings.Join(command, " "))
		}
	}
	return plan.String(), nil
}

func (m *Manager) checkSpec(spec Spec) (owner, error) {
	switch {
	case m.host.isRoot() && spec.Account == "":
		return owner{}, errors.New("say whom the agent runs as, with --user NAME; --user root gives every script all privileges")
	case !m.host.isRoot() && spec.Account != "":
		return owner{}, errors.New("only root can give --user; without it, the agent runs as you")
	}
	if err := spec.validate(); err != nil {
		return owner{}, err
	}
	account, err := findOwner(spec.Account)
	if err != nil {
		return owner{}, err
	}
	return account, account.checkDataDir(spec.DataDir)
}

// Install sets the service up, or replaces it, and starts it. If that fails, it
// puts back what was there. It returns what the user should know.
func (m *Manager) Install(ctx context.Context, spec Spec, token string) (notes []string, err error) {
	account, err := m.checkSpec(spec)
	if err != nil {
		return nil, err
	}
	if _, err := exec.LookPath(m.stop[0]); err != nil {
		return nil, fmt.Errorf("no service manager: %w; use your own supervisor to run the command that --dry-run shows", err)
	}
	formerDefinition, definitionErr := snapshot(m.definition)
	formerToken, tokenErr := snapshot(m.TokenFile)
	if err := errors.Join(definitionErr, tokenErr); err != nil {
		return nil, err
	}
	if err := account.makeDataDir(spec.DataDir); err != nil {
		return nil, err
	}
	err = errors.Join(
		file{m.TokenFile, []byte(token + "\n"), 0o600, account}.write(),
		file{m.definition, []byte(m.render(spec)), 0o644, self()}.write())
	if err == nil {
		err = m.restart(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, m.restore(ctx, formerDefinition, formerToken))
	}
	return m.notes(ctx, spec), nil
}

func (m *Manager) restart(ctx context.Context) error {
	if m.loaded != nil {
		if err := m.stopAndWait(ctx); err != nil {
			return err
		}
	}
	for _, command := range m.start {
		if err := run(ctx, command); err != nil {
			return err
		}
	}
	return nil
}

// restore leaves out the service manager's errors, which would repeat the first.
func (m *Manager) restore(ctx context.Context, definition, token file) error {
	if definition.content == nil {
		_ = m.stopAndWait(ctx)
	}
	err := errors.Join(definition.write(), token.write())
	if definition.content != nil {
		_ = m.restart(ctx)
	}
	return err
}

func (m *Manager) notes(ctx context.Context, spec Spec) []string {
	notes := []string{"Wrote " + m.definition + " and " + m.TokenFile + ".", "Its log: " + m.logs}
	if m.caveat != "" {
		notes = append(notes, m.caveat)
	}
	if err := run(ctx, m.linger); err != nil {
		notes = append(notes, fmt.Sprintf("It will STOP when you log out, until root runs this command, which failed: %v", err))
	}
	if account, _ := findOwner(spec.Account); account.uid != 0 {
		notes = append(notes, "To let a reaction restart a service with sudo -n, add a line like this with visudo:",
			"  "+account.name+" ALL=(root) NOPASSWD: "+m.restartExample)
	}
	return notes
}

// Uninstall stops the service, and removes it and its token. The data folder stays.
func (m *Manager) Uninstall(ctx context.Context) error {
	if _, err := os.Stat(m.definition); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w: there is no %s", ErrNotInstalled, m.definition)
	}
	if err := m.stopAndWait(ctx); err != nil {
		return err
	}
	if err := errors.Join(file{path: m.TokenFile}.write(), file{path: m.definition}.write()); err != nil {
		return err
	}
	return run(ctx, m.forget)
}

// stopAndWait returns when the service has stopped, which launchctl does not wait for.
func (m *Manager) stopAndWait(ctx context.Context) error {
	if m.loaded == nil {
		return run(ctx, m.stop)
	}
	unloaded := func() bool { return run(ctx, m.loaded) != nil }
	if unloaded() {
		return nil
	}
	err := run(ctx, m.stop)
	waitErr := awaitStop(ctx, unloaded)
	if waitErr != nil {
		return errors.Join(waitErr, err)
	}
	return nil
}

func run(ctx context.Context, command []string) error {
	if command == nil {
		return nil
	}
	output, err := exec.CommandContext(ctx, command[0], command[1:]...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s: %w: %s", strings.Join(command, " "), err, bytes.TrimSpace(output))
	}
	return nil
}

// Run runs the agent under launchd, which needs nothing of it.
func Run(ctx context.Context, log io.Writer, agent func(context.Context, io.Writer) error) error {
	return agent(ctx, log)
}
