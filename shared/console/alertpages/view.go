package alertpages

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/console/web"
	"rouse/shared/engine/alertindex"
	"rouse/shared/engine/alerts"
	"rouse/shared/text"
)

// rowChars keeps a long headline from filling a list.
const rowChars = 160

// A View is an alert, and what the caller may do with it now. It is the data of the templates in alert-parts.html.
type View struct {
	*alert.Alert
	req *web.Request
}

// ViewOf returns an alert as the caller sees it.
func ViewOf(req *web.Request, a *alert.Alert) View { return View{a, req} }

// Views is ViewOf for several.
func Views(req *web.Request, alerts []*alert.Alert) []View {
	views := make([]View, len(alerts))
	for i, a := range alerts {
		views[i] = View{a, req}
	}
	return views
}

// Asks reports a question that has no reply yet.
func (a View) Asks() bool {
	return len(a.Question.Replies) > 0 && a.Question.Reply == "" && a.State != alert.Resolved
}

// A Reply is one button of a question. Barred says why the caller cannot press it.
type Reply struct{ Name, Barred string }

// Replies returns the buttons of a question that has no reply yet.
func (a View) Replies() (replies []Reply, _ error) {
	if !a.Asks() {
		return nil, nil
	}
	barred, err := a.req.Engine.Alerts.BarredReplies(a.req.Ctx, a.req.Caller, a.Alert)
	for _, name := range a.Question.Replies {
		reply := Reply{name, a.lacks(catalog.AlertReply)}
		if reply.Barred == "" && slices.Contains(barred, name) {
			reply.Barred = "You may not run the process that it starts."
		}
		replies = append(replies, reply)
	}
	return replies, err
}

// Badge is its state, but for a group whose alerts left it unresolved: that is no all-clear.
func (a View) Badge() string {
	if a.Group.LeftUnresolved {
		return "ENDED"
	}
	return string(a.State)
}

// Standing changes whenever someone else answers or escalates the alert, or it pages again.
func (a View) Standing() string {
	return fmt.Sprint(a.State, " ", a.AcknowledgedBy, " ", a.Chain.StageEntries)
}

// Escalating reports an alert that has a stage to come.
func (a View) Escalating() bool { return a.State == alert.Open && !a.Chain.NextAt.IsZero() }

// ShortID is the id that people read and type.
func (a View) ShortID() string { return alert.ShortID(a.ID) }

// Title is the headline, cut to fit a row.
func (a View) Title() string { return text.CutChars(text.OneLine(a.Headline()), rowChars) }

// Size is the number of alerts in an unresolved group.
func (a View) Size() alertindex.Total { return alerts.SizeOf(a.Alert) }

// Origin says where the alert came from.
func (a View) Origin() string {
	if a.Group.Leads {
		return text.CutChars(text.OneLine(a.Group.Caption), rowChars)
	}
	return strings.Join(slices.DeleteFunc([]string{a.Source, a.Server, a.Check}, func(part string) bool { return part == "" }), " · ")
}

// LabelList returns each label as NAME=VALUE, by name.
func (a View) LabelList() (labels []string) {
	for _, name := range slices.Sorted(maps.Keys(a.Labels)) {
		labels = append(labels, name+"="+a.Labels[name])
	}
	return labels
}

// AllLinks returns the sender's links, and the labels that are web addresses, such as runbook_url.
func (a View) AllLinks() []alert.Link {
	links := slices.Clone(a.Links)
	for _, name := range slices.Sorted(maps.Keys(a.Labels)) {
		address := a.Labels[name]
		if alert.IsWebAddress(address) && !slices.ContainsFunc(links, func(link alert.Link) bool { return link.URL == address }) {
			links = append(links, alert.Link{Text: name, URL: address})
		}
	}
	return links
}
