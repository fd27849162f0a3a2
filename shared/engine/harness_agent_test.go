package engine_test

import (
	"testing/synctest"
	"time"

	"rouse/client"
	"rouse/shared/protocol"
)

const fleet = "testdata/fleet.yaml"

var firstPage = client.Paging{}

// A host makes by hand the calls that a server's agent would.
type host struct {
	*client.Client
	n       *harness
	name    string
	session string
}

func (n *harness) Host(name string) *host {
	n.Helper()
	h := &host{Client: n.As(protocol.Subject{Server: name}), n: n, name: name}
	h.session = sure(h.OpenSession(n.ctx, protocol.OpenRequest{Name: name}))(n).ID
	return h
}

func (h *host) ReportAt(check string, status protocol.CheckStatus, observedAt time.Time) protocol.CheckReceipt {
	h.n.Helper()
	result := protocol.CheckResult{Server: h.name, Check: check, Status: status, Output: check + " says " + string(status), ObservedAt: observedAt}
	return sure(h.ReportCheck(h.n.ctx, result))(h.n)
}

func (h *host) Report(status protocol.CheckStatus) protocol.CheckReceipt {
	h.n.Helper()
	return h.ReportAt("postgres", status, time.Now())
}

func (h *host) News() protocol.Sync {
	h.n.Helper()
	synctest.Wait()
	return sure(h.Sync(h.n.ctx, h.session, protocol.SyncRequest{}))(h.n)
}

// Stay lets time pass with the agent syncing.
func (h *host) Stay(d time.Duration) {
	h.n.Helper()
	for ; d > 0; d -= 30 * time.Second {
		h.n.Pass(min(d, 30*time.Second))
		h.News()
	}
}

func (h *host) Try(activity string) (protocol.Activity, error) {
	return h.StartActivity(h.n.ctx, activity, protocol.StartRequest{Session: h.session})
}

// Begin reports a failure and starts its reaction.
func (h *host) Begin() (alert, activity string) {
	h.n.Helper()
	receipt := h.Report(protocol.Fail)
	sure(h.Try(receipt.Activity))(h.n)
	return receipt.Alert.ID, receipt.Activity
}

func (h *host) Complete(activity, output string) {
	h.n.Helper()
	sure(h.CompleteActivity(h.n.ctx, activity, protocol.FinishRequest{Session: h.session, Output: output}))(h.n)
}

func (h *host) Abort(activity string, request protocol.FinishRequest) {
	h.n.Helper()
	request.Session = h.session
	sure(h.AbortActivity(h.n.ctx, activity, request))(h.n)
}

func (n *harness) ExpectProcesses(count int) []protocol.Process {
	n.Helper()
	processes := sure(n.Processes(n.ctx, firstPage))(n).Items
	expect(n, "the number of processes", len(processes), count)
	return processes
}
