package service

import (
	"context"
	"fmt"
	"io"
	"strings"

	"golang.org/x/sys/windows/svc"
	"golang.org/x/sys/windows/svc/eventlog"

	"rouse/shared/text"
)

// Run runs the agent under the service manager, with the event log as its log.
// After an error the program must exit: the manager restarts only a service
// that ends without saying that it has stopped.
func Run(ctx context.Context, _ io.Writer, agent func(context.Context, io.Writer) error) error {
	events, err := eventlog.Open(Name) // Left open for the error that ends the program.
	if err != nil {
		return fmt.Errorf("cannot open the event log: %w", err)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	ended := make(chan error, 2)
	h := handler{stop: stop, failed: ended, run: func() error { return agent(ctx, eventWriter{events}) }}
	go func() {
		if err := svc.Run(Name, h); err != nil {
			ended <- fmt.Errorf("--%s is for the service manager alone: %w", Flag, err)
			return
		}
		ended <- nil
	}()
	return <-ended
}

type handler struct {
	run    func() error
	stop   func()
	failed chan<- error
}

func (h handler) Execute(_ []string, requests <-chan svc.ChangeRequest, status chan<- svc.Status) (ownCode bool, code uint32) {
	status <- svc.Status{State: svc.Running, Accepts: svc.AcceptStop | svc.AcceptShutdown}
	ended := make(chan error)
	go func() { ended <- h.run() }()
	for {
		select {
		case err := <-ended:
			if err == nil {
				return false, 0
			}
			h.failed <- err
		case request := <-requests:
			if request.Cmd == svc.Stop || request.Cmd == svc.Shutdown {
				status <- svc.Status{State: svc.StopPending, WaitHint: uint32(stopWithin.Milliseconds())}
				h.stop()
			}
		}
	}
}

// An eventWriter makes an event of each line. One that is not slog's is the
// error that ends the program.
type eventWriter struct{ events *eventlog.Log }

func (w eventWriter) Write(line []byte) (int, error) {
	const id, maxBytes = 1, 30_000
	report := w.events.Error
	switch _, level, _ := strings.Cut(string(line), "level="); {
	case strings.HasPrefix(level, "INFO"):
		report = w.events.Info
	case strings.HasPrefix(level, "WARN"):
		report = w.events.Warning
	}
	return len(line), report(id, text.Cut(text.OneLine(string(line)), maxBytes))
}
