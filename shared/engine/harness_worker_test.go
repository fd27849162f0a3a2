package engine_test

import (
	"strings"
	"testing/synctest"
	"time"

	"rouse/shared/protocol"
	"rouse/shared/store"
)

const workshop = "testdata/workshop.yaml"

// Worker opens a session for a user's program.
func (n *harness) Worker(user string) *host {
	n.Helper()
	return n.WorkerOn(user, protocol.OpenRequest{})
}

func (n *harness) WorkerOn(user string, terms protocol.OpenRequest) *host {
	n.Helper()
	h := &host{Client: n.As(protocol.Subject{User: user}), n: n, name: user}
	terms.Name = user
	h.session = sure(h.OpenSession(n.ctx, terms))(n).ID
	return h
}

// Take starts the one activity that is on offer.
func (h *host) Take(suspendAction string) protocol.Activity {
	h.n.Helper()
	offers := h.Offers()
	expect(h.n, "the offers to "+h.name, len(offers), 1)
	return sure(h.StartActivity(h.n.ctx, offers[0], protocol.StartRequest{Session: h.session, SuspendAction: suspendAction}))(h.n)
}

func (h *host) Offers() (ids []string) {
	h.n.Helper()
	for _, activity := range h.News().Activities {
		if activity.State == protocol.Ready {
			ids = append(ids, activity.ID)
		}
	}
	return ids
}

func (h *host) ExpectOffers(count int) {
	h.n.Helper()
	expect(h.n, "the number of offers to "+h.name, len(h.Offers()), count)
}

func (h *host) ExpectEvents(types ...string) {
	h.n.Helper()
	var got []string
	for _, event := range h.News().Events {
		got = append(got, event.Type)
	}
	expect(h.n, "the events", strings.Join(got, " "), strings.Join(types, " "))
}

func (h *host) TryToComplete(activity string) error {
	return failure(h.CompleteActivity(h.n.ctx, activity, protocol.FinishRequest{Session: h.session}))
}

func (h *host) Reopen(automatic bool) error {
	return failure(h.ReopenSession(h.n.ctx, h.session, protocol.ReopenRequest{Automatic: automatic}))
}

func sessionsOf(hosts ...*host) (request protocol.ManageRequest) {
	for _, h := range hosts {
		request.IDs = append(request.IDs, h.session)
	}
	return request
}

// Launch starts a process and returns its id.
func (n *harness) Launch(definition string) string {
	n.Helper()
	return sure(n.Client.Run(n.ctx, protocol.RunRequest{Definition: definition}))(n).ID
}

// ExpectProgress expects a process to read as in "ACTIVE: Ask COMPLETED, Do READY".
func (n *harness) ExpectProgress(id, want string) protocol.Process {
	n.Helper()
	synctest.Wait()
	p := sure(n.Process(n.ctx, id))(n)
	var steps []string
	for _, activity := range p.Activities {
		steps = append(steps, activity.Name+" "+activity.State)
	}
	expect(n, "the process ("+p.Reason+")", p.State+": "+strings.Join(steps, ", "), want)
	return p
}

func (n *harness) Remove(kind string, names ...string) {
	n.Helper()
	sure(n.Delete(n.ctx, protocol.DeleteRequest{Kind: kind, Names: names}))(n)
}

// job defines the process Job.
func job(activities ...string) string {
	return "{kind: ProcessDefinition, name: Job, activities: [" + strings.Join(activities, ", ") + "]}"
}

// ExpectNothingDue expects that no record waits to be woken, now or later.
func (n *harness) ExpectNothingDue() {
	n.Helper()
	synctest.Wait()
	for _, queue := range []store.Queue{store.Wakes, store.Sends} {
		if due := sure(n.store.Due(n.ctx, queue, time.Now().AddDate(1, 0, 0), store.Due{}, 10))(n); len(due) > 0 {
			n.Fatalf("still due: %v", due)
		}
	}
}
