package checks

import (
	"context"
	"time"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/check"
	"rouse/shared/duration"
	"rouse/shared/engine/audit"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/session"
)

const (
	// runInRequestFor is within the 29 seconds that API Gateway gives a request.
	runInRequestFor = 20 * time.Second
	// answerWithin is how long a request and its result may each be on their way.
	answerWithin = 10 * time.Second
)

// A RequestedRun is the newest request to run a check at once.
type RequestedRun struct {
	Server, Check string
	check.Request
	Alert *alert.Alert
	// WhyUnresolved says why a pass has left the alert as it was.
	WhyUnresolved string
	// WaitFor is how much longer a result that has not come may take.
	WaitFor time.Duration
}

// RunNow has the server's agent, or the engine, run a check at once. The result counts as any
// other does, and RequestedRun gives it once it has come.
func (svc *Service) RunNow(ctx context.Context, caller access.Caller, server, name string) (RequestedRun, error) {
	agentless, err := records.Transact(ctx, svc.db, func(t *records.Tx) (bool, error) {
		r, err := openRequest(t, caller, server, name)
		if err != nil {
			return false, err
		}
		if !r.Server.Agentless {
			if err := askAgent(t, server, name); err != nil {
				return false, err
			}
		}
		r.state.Request = check.Request{At: t.Now}
		Save(t, Key(server, name), r.state)
		return r.Server.Agentless, audit.Record(t, caller.String(), catalog.CheckReport, r.Server.Ref().String(), "run "+name+" now")
	})
	switch {
	case err != nil:
		return RequestedRun{}, err
	case agentless && svc.db.LongRunning:
		svc.hurry(target{server, name})
	case agentless:
		svc.runInRequest(ctx, target{server, name})
	}
	return svc.RequestedRun(ctx, caller, server, name)
}

// RunNowAndWait is RunNow for a caller who cannot ask again. It waits a moment for the result,
// where the runtime learns of one at once.
func (svc *Service) RunNowAndWait(ctx context.Context, caller access.Caller, server, name string, wait time.Duration) (RequestedRun, error) {
	notified, stop := svc.db.Notifier.Listen([]string{Key(server, name).Partition})
	defer stop()
	timeout := time.After(wait)
	run, err := svc.RunNow(ctx, caller, server, name)
	for err == nil && run.Pending() && svc.db.LongRunning {
		select {
		case <-notified:
			run, err = svc.RequestedRun(ctx, caller, server, name)
		case <-timeout:
			return run, nil
		case <-ctx.Done():
			return run, nil
		}
	}
	return run, err
}

// runInRequest spares the caller the wait for a round, which does the run if this one is cut short.
func (svc *Service) runInRequest(ctx context.Context, at target) {
	ctx, cancel := context.WithTimeout(ctx, runInRequestFor)
	defer cancel()
	next, err := svc.nextTurn(ctx, at)
	if next != nil && err == nil && svc.Prober != nil {
		next.alone = true
		err = svc.run(ctx, next)
	}
	if err != nil && ctx.Err() == nil {
		svc.db.Log.Warn("a check is left for the next round", "server", at.server, "check", at.check, "error", err)
	}
}

// openRequest needs the caller to view the server too, since they are shown the check's output.
func openRequest(t *records.Tx, caller access.Caller, server, name string) (*report, error) {
	if err := admitReporter(t, caller, server); err != nil {
		return nil, err
	}
	if owner := access.Server(server); caller.Subject != owner {
		if _, err := t.DefinitionFor(caller, catalog.KindServer.Privilege(catalog.VerbView), owner.Ref()); err != nil {
			return nil, err
		}
	}
	return openReport(t, Result{Server: server, Check: name})
}

func askAgent(t *records.Tx, server, name string) error {
	presence, err := records.LoadOrZero[session.Presence](t, lifecycle.PresenceKey(server))
	switch {
	case err != nil:
		return err
	case presence.Agent.Session == "":
		return fault.New(fault.Conflict, "no agent of %s has connected, so nothing can run the check; start rouse agent there", server)
	case !presence.Present():
		return fault.New(fault.Conflict, "the agent of %s has been away for %s; it runs every check when it is back", server, duration.Rounded(t.Now.Sub(presence.LostAt)))
	}
	s, err := lifecycle.NeedSession(t, presence.Agent.Session)
	if err != nil {
		return err
	}
	s.RequestCheck(name)
	return lifecycle.SaveSession(t, s)
}

// RequestedRun returns what has come of RunNow. A result is kept for a minute or more.
func (svc *Service) RequestedRun(ctx context.Context, caller access.Caller, server, name string) (RequestedRun, error) {
	t := svc.db.Begin(ctx)
	r, err := openRequest(t, caller, server, name)
	if err != nil {
		return RequestedRun{}, err
	}
	run := RequestedRun{Server: server, Check: name, Request: r.state.Request, Alert: lifecycle.ShownTo(caller, r.alert)}
	if run.At.IsZero() {
		return RequestedRun{}, fault.New(fault.NotFound, "nobody has lately asked to run %s of %s; ask with rouse check now", name, server)
	}
	if run.Result.Status == check.Pass && run.Alert != nil {
		run.WhyUnresolved = r.state.Failure.WhyItOutlastsAPass(t.Now)
	}
	if run.Pending() {
		run.WaitFor = max(run.At.Add(svc.longestAnswer(r)).Sub(t.Now), 0)
	}
	return run, nil
}

func (svc *Service) longestAnswer(r *report) time.Duration {
	longest := answerWithin + 2*r.Check.TimeLimit() // A run that was under way ends first.
	if !svc.db.LongRunning {
		longest += roundEvery // An agent's next sync comes sooner still.
	}
	return longest
}
