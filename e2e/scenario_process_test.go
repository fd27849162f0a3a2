package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"rouse/client"
	"rouse/shared/protocol"
)

// workerQueue has a server and a queue, whose work goes to the user worker-{id}.
const workerQueue = oneStage + `---
kind: ProcessServer
name: web-{id}
---
kind: User
name: worker-{id}
---
kind: Queue
name: People-{id}
users: [worker-{id}]
---
kind: ProcessDefinition
name: Task-{id}
activities: [{name: ByHand, task: Change the tape, queue: "People-{id}"}]
`

const failover = workerQueue + `---
kind: ProcessDefinition
name: Failover-{id}
parameters: [{name: Cluster, required: true}]
activities:
  - name: Inspect
    server: web-{id}
    script: echo "$Cluster lags by 4s"
    onComplete: Ask
  - name: Ask
    operatorMessage:
      source: Ops-{id}
      summary: "Fail over? ${output}"
      replies: [Approve, Deny]
    onComplete: '=Logic.if(reply === "Approve", "Promote", "abort")'
  - name: Promote
    task: Promote the standby of ${Cluster}
    queue: People-{id}
    onComplete: Tell
  - name: Tell
    email:
      to: owner-{id}@example.com
      subject: ${Cluster} failed over
      body: The worker said ${output}
`

// A worker is a session of worker-{id}, driven call by call.
type worker struct {
	*fixture
	own *client.Client
	id  string
}

func (s *fixture) newWorker() *worker {
	s.t.Helper()
	own, err := client.New(s.on.URL(), s.token("--user", "worker-{id}"))
	must(s.t, err)
	session, err := own.OpenSession(s.t.Context(), protocol.OpenRequest{Name: s.expand("desk-{id}")})
	must(s.t, err)
	return &worker{fixture: s, own: own, id: session.ID}
}

func (w *worker) sync() protocol.Sync {
	w.t.Helper()
	answer, err := w.own.Sync(w.t.Context(), w.id, protocol.SyncRequest{})
	must(w.t, err)
	return answer
}

// offer returns the id of the process's activity that is on offer, or "".
func (w *worker) offer(process string) string {
	w.t.Helper()
	for _, activity := range w.sync().Activities {
		if activity.Process == process && activity.State == protocol.Ready {
			return activity.ID
		}
	}
	return ""
}

// take waits for the process to offer an activity, and starts it.
func (w *worker) take(process, suspendAction string) protocol.Activity {
	w.t.Helper()
	var id string
	await(w.t, "an offer of work", func() bool {
		id = w.offer(process)
		return id != ""
	})
	activity, err := w.own.StartActivity(w.t.Context(), id, protocol.StartRequest{Session: w.id, SuspendAction: suspendAction})
	must(w.t, err)
	return activity
}

func (w *worker) complete(activity protocol.Activity, output string) error {
	_, err := w.own.CompleteActivity(w.t.Context(), activity.ID, protocol.FinishRequest{Session: w.id, Output: output})
	return err
}

func (s *fixture) wantConflict(what string, err error) {
	s.t.Helper()
	if client.Status(err) != http.StatusConflict {
		s.t.Errorf("%s gave %v, want 409", what, err)
	}
}

// start starts a process, and returns its id.
func (s *fixture) start(definition string) string {
	s.t.Helper()
	return decode[protocol.Process](s.t, s.run("run", definition, "-o", "json")).ID
}

// startAndWait leaves "rouse run --wait" running.
func (s *fixture) startAndWait(definition string, flags ...string) (waiting *process, id string) {
	s.t.Helper()
	args := append([]string{"run", s.expand(definition), "--wait"}, flags...)
	waiting = background(s.t, command(rouse, credentials(s.on.URL(), s.on.AdminToken()), args...))
	id, err := waiting.expect(`Process (\w+): `)
	must(s.t, err)
	return waiting, id
}

func (s *fixture) process(id string) protocol.Process {
	s.t.Helper()
	process, err := s.api.Process(s.t.Context(), id)
	must(s.t, err)
	return process
}

func (s *fixture) awaitProcess(id, state string) protocol.Process {
	s.t.Helper()
	if !eventually(func() bool { return s.process(id).State == state }) {
		s.t.Fatalf("the process never became %s:\n%s", state, s.run("process", "show", id))
	}
	return s.process(id)
}

// awaitRow waits until a command prints a line that holds all the parts.
func (s *fixture) awaitRow(args []string, parts ...string) {
	s.t.Helper()
	var printed string
	if !eventually(func() bool {
		printed = s.run(args...)
		return slices.ContainsFunc(strings.Split(printed, "\n"), func(line string) bool {
			return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(line, s.expand(part)) })
		})
	}) {
		s.t.Fatalf("rouse %s has no line with %q:\n%s", args, parts, printed)
	}
}

func TestProcessGoesThroughEveryTypeOfActivity(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.apply(failover)
	s.startAgent(s.token("--server", "web-{id}"))
	waiting, id := s.startAndWait("Failover-{id}", "--param", "Cluster=eu=1")

	s.awaitMail("duty", "Fail over? eu=1 lags by 4s")
	question, err := waiting.expect(`Ask waits for a reply to alert (\w+)\n`)
	must(t, err)
	s.run("alert", "ack", question)
	s.wantText("the question", s.run("alert", "show", question), "Approve, Deny", "rouse alert reply "+question)
	if activities := s.process(id).Activities; len(activities) != 2 || activities[1].State != protocol.Active {
		t.Fatalf("an acknowledgement moved the process on: %+v", activities)
	}
	s.wantText("the reply", s.run("alert", "reply", question, "approve"), "RESOLVED")

	w := s.newWorker()
	task := w.take(id, "")
	s.wantText("the task", task.Task, "Promote the standby of eu=1")
	must(t, w.complete(task, "it took over"))

	s.wantText("the mail", s.awaitMail("owner", "eu=1 failed over").Text, "The worker said it took over")
	must(t, waiting.wait())
	s.wantText("the end of the wait", strings.Join(strings.Fields(waiting.said()), " "),
		"Failover-{id} State COMPLETED",
		"Activity Inspect Type script State COMPLETED", "Place server web-{id}", "│ eu=1 lags by 4s",
		"Activity Ask Type operatorMessage State COMPLETED", "Reply Approve",
		"Activity Promote Type task State COMPLETED", "Place queue People-{id}", "│ it took over",
		"Activity Tell Type email State COMPLETED")
}

func TestFailedProcessFailsTheWaitAndPages(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.apply(workerQueue + `---
kind: ProcessDefinition
name: Backup-{id}
server: web-{id}
script: echo the tape is full; exit 3
---
kind: AlertSource
name: Aborts-{id}
type: process
when: process == "Backup-{id}"
escalation: One-{id}
`)
	s.startAgent(s.token("--server", "web-{id}"))
	waiting, _ := s.startAndWait("Backup-{id}")

	status := exitStatus(waiting.wait())
	if status != 1 {
		t.Errorf("the wait ended with %d, want 1", status)
	}
	s.wantText("the end of the wait", waiting.said(), "ABORTED", "exit status 3", "│ the tape is full")
	s.wantText("the page", s.awaitMail("duty", "was aborted").Text, "the tape is full")
}

func TestAbortStopsARunningScript(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.apply(workerQueue + "---\nkind: ProcessDefinition\nname: Slow-{id}\nserver: web-{id}\nscript: toy {toy}/hang\n")
	id := s.start("Slow-{id}")
	s.startAgent(s.token("--server", "web-{id}"))
	await(t, "the script to start", func() bool { return s.toy.hung.Load() == 1 })

	s.wantText("the answer", s.run("process", "abort", id), "ABORTED")
	await(t, "the script to end", func() bool { return s.toy.released.Load() == 1 })
	s.wantText("the process", s.run("process", "show", id), "aborted by admin")
	s.awaitRow([]string{"audit"}, "admin", "Process.Abort", id)
}

func TestHeldQueueOffersNothing(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.apply(workerQueue)
	w := s.newWorker()
	started := w.take(s.start("Task-{id}"), "")

	s.wantText("the answer", s.run("queue", "hold", "People-{id}"), "HELD")
	id := s.start("Task-{id}")
	s.awaitRow([]string{"queue", "list"}, "People-{id}", "HELD", "  2")
	await(t, "the offer to be withheld", func() bool { return w.offer(id) == "" })
	_, err := w.own.StartActivity(t.Context(), s.process(id).Activities[0].ID, protocol.StartRequest{Session: w.id})
	s.wantConflict("starting the work of a held queue", err)
	must(t, w.complete(started, ""))

	s.run("queue", "release", "People-{id}")
	must(t, w.complete(w.take(id, ""), ""))
	s.awaitProcess(id, protocol.Completed)
}
