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
	// ToInbox says that mail goes to the built-in inbox, and SeesInbox that the overview shows it to the caller.
	ToInbox, SeesInbox bool

	fallback string
}

// Underway reports an alert that is not resolved yet.
func (t test) Underway() bool { return t.Alert != nil && t.Alert.State != alert.Resolved }

// Answered reports that the alert was acknowledged.
func (t test) Answered() bool { return t.Alert != nil && !t.Alert.FirstAcknowledgedAt.IsZero() }

// byChain tells a page that the chain sent from the fallback's, which is sent only when the chain fails.
func (t test) byChain(r alert.Recipient) bool {
	return r.Reached && r.Target != alert.Target{Address: t.fallback}
}

// OnlyFallback reports that nobody but the fallback address was paged.
func (t test) OnlyFallback() bool {
	return t.Alert != nil && len(t.Alert.PagedNames()) > 0 && !slices.ContainsFunc(t.Alert.Recipients, t.byChain)
}

// Done reports that someone whom the chain paged has acknowledged, by their link or signed in.
// Nothing less shows that a page arrives.
func (t test) Done() bool {
	return t.Answered() && slices.ContainsFunc(t.Alert.Recipients, func(r alert.Recipient) bool {
		by := t.Alert.AcknowledgedBy
		return t.byChain(r) && (by == r.String() || by != "" && by == r.User)
	})
}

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
	t.SeesInbox, t.fallback = t.ToInbox && req.Caller.Subject == access.Administrator, req.Engine.Records.Fallback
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
