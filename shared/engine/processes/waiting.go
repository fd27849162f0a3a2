package processes

import (
	"fmt"
	"slices"

	"rouse/shared/catalog"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/process"
	"rouse/shared/session"
)

// maxMembersAsked is how many of a queue's servers are looked at for one that could start its work.
const maxMembersAsked = 25

// whyWaiting says what holds an activity up, or returns "" if it is under way or about to be.
func whyWaiting(t *records.Tx, activity *process.Activity) (string, error) {
	if activity.State == process.Active && activity.Type != catalog.TaskActivity && activity.Holder.Session != "" {
		s, err := records.Load[session.Session](t, lifecycle.SessionKey(activity.Holder.Session))
		if s == nil || !s.Lost() {
			return "", err
		}
		return "the agent that runs it is lost", nil
	}
	if activity.State != process.Ready || !activity.WaitsToStart() {
		return "", nil
	}
	if stop, err := whyStopped(t, activity); stop != "" || err != nil {
		return stop, err
	}
	current, err := t.Catalog()
	switch {
	case err != nil || activity.IsEngineCall():
		return "", err
	case activity.Type == catalog.TaskActivity && activity.Server != "":
		return fmt.Sprintf("no worker of %s has taken the task yet", activity.Server), nil
	case activity.Type == catalog.TaskActivity:
		return "nobody has taken the task yet", nil
	case current.Server(activity.Server) != nil:
		return whyNoAgent(t, current.Server(activity.Server))
	case current.Queue(activity.Queue) != nil:
		return whyNoMember(t, current.Catalog, current.Queue(activity.Queue))
	}
	return "", nil
}

// whyStopped says what keeps everyone from starting an activity, or returns "".
func whyStopped(t *records.Tx, activity *process.Activity) (string, error) {
	h, err := t.Head()
	switch {
	case err != nil:
		return "", err
	case h.Standby:
		return "the engine is in STANDBY", nil
	case slices.Contains(h.HeldQueues, activity.Queue):
		return fmt.Sprintf("Queue %s is held", activity.Queue), nil
	}
	return "", nil
}

// needUnstopped is whyStopped as a refusal.
func needUnstopped(t *records.Tx, activity *process.Activity) error {
	if err := t.NeedOnline(); err != nil {
		return err
	}
	stop, err := whyStopped(t, activity)
	if stop != "" {
		return fault.New(fault.Conflict, "%s", stop)
	}
	return err
}

func whyNoAgent(t *records.Tx, server *catalog.Server) (string, error) {
	standing, err := lifecycle.StandingOf(t, server)
	switch {
	case err != nil || standing.State == session.AgentConnected:
		return "", err
	case standing.State == session.Agentless:
		return server.Name + " is agentless, so nothing can run there", nil
	case standing.State == session.AgentAwaited:
		return "the agent of " + server.Name + " has never connected", nil
	}
	return fmt.Sprintf("the agent of %s is %s", server.Name, standing.State), nil
}

func whyNoMember(t *records.Tx, definitions *catalog.Catalog, queue *catalog.Queue) (string, error) {
	for i, name := range queue.Servers {
		if i == maxMembersAsked {
			return "no server of Queue " + queue.Name + " has taken it yet", nil
		}
		if why, err := whyNoAgent(t, definitions.Server(name)); why == "" || err != nil {
			return "", err
		}
	}
	return "no server of Queue " + queue.Name + " has an agent that can take it", nil
}
