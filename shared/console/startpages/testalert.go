package startpages

import (
	"slices"
	"time"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/console/web"
	"rouse/shared/engine/alertindex"
	"rouse/shared/engine/definitions"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/timeparse"
)

const (
	// testKey makes a second press, or a second person's, a repeat of the alert that is under way.
	testKey   = "rouse-first-page"
	testLabel = "test"
	// The last test is looked for among the newest alerts only, since the page refreshes often.
	testReach = 200
	entryRows = 8
	// idleRefresh shows a test that someone else starts.
	idleRefresh = 10 * time.Second
)

// A test is the last step.
type test struct {
	// Sources can take the alert. The caller may raise it through those that are Raisable.
	Sources, Raisable []string
	// Alert is that of the last test, or nil.
	Alert    *alert.Alert
	Timeline []alert.Entry
	// Waits says why pages are late.
	Waits []string
	// SeesInbox says that the overview would show the caller the built-in inbox.
	SeesInbox bool
}

// Underway reports an alert that is not resolved yet.
func (t test) Underway() bool { return t.Alert != nil && t.Alert.State != alert.Resolved }

// Answered reports that the alert was acknowledged.
func (t test) Answered() bool { return t.Alert != nil && !t.Alert.FirstAcknowledgedAt.IsZero() }

// Done reports that a page was sent and answered.
func (t test) Done() bool { return t.Answered() && len(t.Alert.PagedNames()) > 0 }

// Through is the control that chooses the source.
func (t test) Through() web.Control {
	return web.FillForm(nil).Choice("source", "Through the source", "", web.OptionsOf(t.Raisable...))
}

func (t *test) read(req *web.Request, view definitions.View) error {
	for _, name := range t.Sources {
		application := view.Find(access.Source(name).Ref()).Head().Application
		if req.Caller.Has(catalog.AlertRaise, application) {
			t.Raisable = append(t.Raisable, name)
		}
	}
	if len(t.Sources) == 0 || !req.May(catalog.AlertView) {
		return nil
	}
	req.RefreshEvery(idleRefresh)
	id, err := lastTest(req)
	if id == "" {
		return err
	}
	a, timeline, err := req.Engine.Alerts.Get(req.Ctx, req.Caller, id, "")
	if fault.Is(err, fault.NotFound) || err == nil && a.Key != testKey {
		return nil
	}
	if err != nil {
		return err
	}
	t.Alert, t.Timeline = a, slices.Clone(timeline.Items[max(len(timeline.Items)-entryRows, 0):])
	for i, entry := range t.Timeline {
		t.Timeline[i].Text = timeparse.Localize(entry.Text, req.Zone)
	}
	if t.Underway() {
		req.RefreshEvery(web.Often)
	}
	t.SeesInbox = req.Caller.Subject == access.Administrator
	t.Waits, err = req.Engine.Alerts.Waits(req.Ctx, a)
	return err
}

// lastTest returns the id of its alert, or "". The address names one that lists may not show yet.
func lastTest(req *web.Request) (string, error) {
	found, err := req.Engine.Alerts.List(req.Ctx, req.Caller, alertindex.Search{
		Order: alertindex.Newest, Paging: records.Paging{Limit: 1}, Reach: testReach,
		Filter: alertindex.Filter{
			States: alert.States(), Grouping: alertindex.GroupsAndMembers,
			Criteria: alertindex.Criteria{Labels: map[string]string{testLabel: testKey}},
		},
	})
	if len(found.Items) == 0 {
		return req.Field("alert"), err
	}
	// Ids grow with time.
	return max(req.Field("alert"), found.Items[0].ID), err
}

func sendTest(req *web.Request) error {
	before := req.Engine.Records.NewID()
	a, err := req.Engine.Alerts.Raise(req.Ctx, req.Caller, alert.Content{
		Type: catalog.SourceAdhoc, Source: req.Field("source"), Key: testKey, Labels: map[string]string{testLabel: testKey},
		Summary: "Test alert: nothing is wrong", Details: "This tests that a page arrives. Acknowledge it, and then resolve it.",
	})
	switch {
	case err != nil:
		return req.Failed(home, err)
	case a.ID < before:
		return req.Warned(home+"?alert="+a.ID+"#test", "A test alert is already under way, so no other was raised.")
	}
	return req.Done(home+"?alert="+a.ID+"#test", "Raised the test alert.")
}
