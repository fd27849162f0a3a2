package probe

import (
	"context"
	"errors"

	"golang.org/x/sys/windows"

	"rouse/shared/protocol"
)

var serviceStates = map[uint32]string{
	windows.SERVICE_STOPPED:          "stopped",
	windows.SERVICE_START_PENDING:    "starting",
	windows.SERVICE_STOP_PENDING:     "stopping",
	windows.SERVICE_CONTINUE_PENDING: "resuming",
	windows.SERVICE_PAUSE_PENDING:    "pausing",
	windows.SERVICE_PAUSED:           "paused",
}

func (p *Prober) service(ctx context.Context, check protocol.Check) Result {
	result, err := within(ctx, &p.watchdog, check.Timeout.Duration(), func(context.Context) Result {
		return serviceResult(check.Service)
	})
	if err != nil {
		return newResult(protocol.Unknown, "Windows did not give the service's state: %v", err)
	}
	return result
}

func serviceResult(name string) Result {
	state, err := serviceState(name)
	switch {
	case errors.Is(err, windows.ERROR_SERVICE_DOES_NOT_EXIST):
		return newResult(protocol.Unknown, "Windows has no service %s; use its name, not its display name", name)
	case err != nil:
		return newResult(protocol.Unknown, "Windows did not give the service's state: %v", err)
	case state == windows.SERVICE_RUNNING:
		return newResult(protocol.Pass, "%s is running", name)
	}
	return newResult(protocol.Fail, "%s is %s", name, serviceStates[state])
}

// serviceState asks for no more rights than it needs. Package mgr asks for all,
// which only an administrator has.
func serviceState(name string) (uint32, error) {
	wideName, err := windows.UTF16PtrFromString(name)
	if err != nil {
		return 0, err
	}
	manager, err := windows.OpenSCManager(nil, nil, windows.SC_MANAGER_CONNECT)
	if err != nil {
		return 0, err
	}
	defer func() { _ = windows.CloseServiceHandle(manager) }()
	service, err := windows.OpenService(manager, wideName, windows.SERVICE_QUERY_STATUS)
	if err != nil {
		return 0, err
	}
	defer func() { _ = windows.CloseServiceHandle(service) }()
	var status windows.SERVICE_STATUS
	err = windows.QueryServiceStatus(service, &status)
	return status.CurrentState, err
}
