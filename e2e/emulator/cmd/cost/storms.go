package main

import (
	"fmt"
	"slices"
	"time"

	"rouse/e2e/emulator"
)

const (
	people = 500
	// outageSample is long enough for the probes of an outage to average out, and holds one sweep.
	outageSample = time.Minute
)

// A row is one storm on a stack of its own.
type row struct {
	emulator.Storm
	t    emulator.T
	name string
}

func printStorms(backlog, pending int) {
	fmt.Println("| Storm | Result | Mails | Refusals | Executions | Transitions | Seconds of `deliver` | Read units | Write units |")
	fmt.Println("|---|---|--:|--:|--:|--:|--:|--:|--:|")
	for _, storm := range []struct {
		name string
		play func(row)
	}{
		{"One page", row.onePage},
		{"500 alerts to 500 addresses", row.toEveryone},
		{"The same, with the quota unknown", row.withoutQuota},
		{"A critical page behind 500", func(r row) { r.behind(people) }},
		{fmt.Sprint("A critical page behind ", backlog), func(r row) { r.behind(backlog) }},
		{fmt.Sprint(backlog, " alerts for one person"), func(r row) { r.onePerson(backlog) }},
		{"A minute of outage, 1000 pending", func(r row) { r.outage(1000) }},
		{fmt.Sprintf("A minute of outage, %d pending", pending), func(r row) { r.outage(pending) }},
	} {
		emulator.Main(func(t emulator.T) { storm.play(row{emulator.StartStorm(t, people+1), t, storm.name}) })
	}
}

// A tally is the usage of some work, with what the senders did meanwhile.
type tally struct {
	usage
	refusals, executions int
	// sending is measured, since a sender mostly waits. It lacks a Task that has not ended.
	sending time.Duration
}

func (r row) measure(work func()) tally {
	calls, refusals := len(r.Calls()), r.FailedSends()
	total := tally{usage: measure(r.Stack, 1, work)}
	total.refusals = r.FailedSends() - refusals
	for _, call := range r.Calls()[calls:] {
		if r.StartedMachine(call) != "" {
			total.executions++
		}
		if call.Caller == emulator.Delivery {
			total.sending += call.Took
		}
	}
	return total
}

func (r row) print(total tally, format string, args ...any) {
	fmt.Printf("| %s | %s | %.0f | %d | %d | %.0f | %.1f | %.0f | %.0f |\n", r.name, fmt.Sprintf(format, args...),
		total.mails, total.refusals, total.executions, total.transitions, total.sending.Seconds(), total.readUnits, total.writeUnits)
}

// mailAll raises an alert for each of so many people, and returns the time until the last mail.
func (r row) mailAll(alerts int) (total tally, took time.Duration) {
	total = r.measure(func() {
		mails, began := len(r.Mail()), time.Now()
		r.Raise(alerts, "critical", 0, people-1)
		took = r.AwaitMail(mails + alerts)[mails+alerts-1].At.Sub(began)
		r.AwaitExecutions()
	})
	return total, took
}

func (r row) onePage() {
	// The first few have every process read the catalog.
	for range 4 {
		r.mailAll(1)
	}
	total, took := r.mailAll(1)
	r.print(total, "mailed in %d ms", took.Milliseconds())
}

func (r row) toEveryone() {
	total, took := r.mailAll(people)
	r.print(total, "all mailed in %.1f s", took.Seconds())
}

func (r row) withoutQuota() {
	r.Inject(emulator.Fault{Action: "ses:GetSendQuota", Code: "AccessDenied"})
	r.toEveryone()
}

// behind counts only what is used while the critical page waits.
func (r row) behind(lesser int) {
	r.Raise(lesser, "info", 0, people-1)
	waiting, began, critical := lesser-len(r.Mail()), time.Now(), -1
	total := r.measure(func() {
		r.Raise(1, "critical", people, people)
		emulator.Await(r.t, "the critical page", func() bool {
			critical = slices.IndexFunc(r.Mail(), func(m emulator.Mail) bool { return m.To == emulator.Address(people) })
			return critical >= 0
		})
	})
	r.print(total, "mailed in %.2f s, with %d waiting", r.Mail()[critical].At.Sub(began).Seconds(), waiting)
}

func (r row) onePerson(alerts int) {
	var raising time.Duration
	began := time.Now()
	total := r.measure(func() {
		r.Raise(alerts, "critical", 0, 0)
		raising = time.Since(began)
		r.AwaitExecutions()
	})
	mails := r.Mail()
	r.print(total, "raised in %.0f s, all told in %.0f s", raising.Seconds(), mails[len(mails)-1].At.Sub(began).Seconds())
}

// outage measures once the probes have reached their longest wait.
func (r row) outage(pending int) {
	r.BreakMail()
	settled := time.After(20 * time.Second)
	r.Raise(pending, "critical", 0, people-1)
	<-settled
	total := r.measure(func() {
		ended := time.After(outageSample)
		if err := r.Sweep(); err != nil {
			r.t.Fatalf("%v", err)
		}
		<-ended
	})
	r.print(total, "$%.2f a day", total.price()*float64(24*time.Hour/outageSample))
}
