package service

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/svc"
	"golang.org/x/sys/windows/svc/eventlog"
	"golang.org/x/sys/windows/svc/mgr"
)

// A Manager installs and removes the service.
type Manager struct {
	TokenFile string // Where Install puts the token.
	DataDir   string // The usual place for the data folder.
}

// Local returns this machine's manager.
func Local() (*Manager, error) {
	shared, err := windows.KnownFolderPath(windows.FOLDERID_ProgramData, 0)
	return &Manager{TokenFile: filepath.Join(shared, Name, "token"), DataDir: filepath.Join(shared, Name, "data")}, err
}

// Plan says what Install would do, or why it would refuse.
func (m *Manager) Plan(spec Spec) (string, error) {
	if spec.Account == "" {
		return "", errors.New(`say whom the agent runs as: --user "NT SERVICE\` + Name + `" has no privileges, and --user LocalSystem has all`)
	}
	if err := errors.Join(spec.validate(), checkDataDir(spec.DataDir)); err != nil {
		return "", err
	}
	return fmt.Sprintf("Service: %s\nCommand: %s\nAccount: %s\nPrivate token file: %s\nData folder: %s\n",
		Name, windows.ComposeCommandLine(append([]string{spec.Program}, argsOf(spec)...)), spec.Account, m.TokenFile, spec.DataDir), nil
}

func argsOf(spec Spec) []string { return slices.Concat(spec.Args, []string{"--" + Flag}) }

// Install sets the service up and starts it, or leaves none. It returns what
// the user should know.
func (m *Manager) Install(ctx context.Context, spec Spec, token string) (notes []string, err error) {
	if _, err := m.Plan(spec); err != nil {
		return nil, err
	}
	services, err := connect()
	if err != nil {
		return nil, err
	}
	defer services.Disconnect() //nolint:errcheck // It only closes a handle.
	config := mgr.Config{
		DisplayName: "Rouse agent", Description: "Runs this server's checks and reactions.",
		StartType: mgr.StartAutomatic, ServiceStartName: spec.Account,
	}
	service, err := services.CreateService(Name, spec.Program, config, argsOf(spec)...)
	if errors.Is(err, windows.ERROR_SERVICE_EXISTS) {
		return nil, errors.New("the service is installed already; to replace it, first run: rouse agent uninstall")
	} else if err != nil {
		return nil, fmt.Errorf("cannot create the service for %s: %w", spec.Account, err)
	}
	defer service.Close()
	if err := m.start(service, spec, token); err != nil {
		return nil, errors.Join(err, m.remove(ctx, service))
	}
	return []string{"Wrote " + m.TokenFile + ".", "Its log: the Application event log, source " + Name}, nil
}

// start follows the creation of the service, before which its own account does not exist.
func (m *Manager) start(service *mgr.Service, spec Spec, token string) error {
	for _, folder := range []string{filepath.Dir(m.TokenFile), spec.DataDir} {
		if err := makePrivate(folder, spec.Account); err != nil {
			return fmt.Errorf("cannot make %s private to %s: %w", folder, spec.Account, err)
		}
	}
	if err := recreateFile(m.TokenFile, token+"\n"); err != nil {
		return err
	}
	// Without the source, events are still logged, with a complaint before each.
	_ = eventlog.InstallAsEventCreate(Name, eventlog.Error|eventlog.Warning|eventlog.Info)
	restart := []mgr.RecoveryAction{{Type: mgr.ServiceRestart, Delay: restartSeconds * time.Second}}
	if err := service.SetRecoveryActions(restart, 0); err != nil {
		return fmt.Errorf("cannot have the service restarted when it fails: %w", err)
	}
	if err := service.Start(); err != nil {
		return fmt.Errorf("cannot start the service: %w", err)
	}
	return nil
}

// Uninstall stops the service, and removes it and its token. The data folder stays.
func (m *Manager) Uninstall(ctx context.Context) error {
	services, err := connect()
	if err != nil {
		return err
	}
	defer services.Disconnect() //nolint:errcheck // It only closes a handle.
	service, err := services.OpenService(Name)
	if errors.Is(err, windows.ERROR_SERVICE_DOES_NOT_EXIST) {
		return ErrNotInstalled
	} else if err != nil {
		return err
	}
	defer service.Close()
	return m.remove(ctx, service)
}

func (m *Manager) remove(ctx context.Context, service *mgr.Service) error {
	err := awaitStop(ctx, func() bool {
		_, _ = service.Control(svc.Stop) // Refused while it starts or stops.
		status, err := service.Query()
		return err == nil && status.State == svc.Stopped
	})
	if err != nil {
		return err
	}
	_ = eventlog.Remove(Name) // It may never have been added.
	return errors.Join(service.Delete(), os.RemoveAll(m.TokenFile))
}

func connect() (*mgr.Mgr, error) {
	services, err := mgr.Connect()
	if err != nil {
		return nil, fmt.Errorf("cannot manage services: %w; use a prompt that runs as administrator", err)
	}
	return services, nil
}
