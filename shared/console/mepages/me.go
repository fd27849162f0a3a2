// Package mepages is a person's own page: how they are reached, and when they are on call.
package mepages

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"time"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/console/web"
	"rouse/shared/engine/profiles"
	"rouse/shared/notify"
	"rouse/shared/oncall"
	"rouse/shared/profile"
)

const (
	home      = "/me"
	title     = "My page"
	shiftRows = 10
)

// Routes adds the pages.
func Routes(site *web.Site) {
	site.LivePage("GET "+home, forUser(func(req *web.Request, p *page) error { return p.show(req) }))
	site.Page("POST "+home, forUser(act))
	site.Page("GET "+home+"/steps", forUser(editSteps))
	site.Page("POST "+home+"/steps", forUser(saveSteps))
}

type page struct {
	profiles.View
	Form       web.FilledForm
	Shifts     []shift
	MoreShifts int
	// Findings and CalendarURL are set in the answer to their buttons.
	Findings    []notify.Finding
	CalendarURL string
}

// A shift is Endless if it goes on past what is looked at.
type shift struct {
	oncall.Duty
	Now, Endless bool
	// Viewable says that the reader may open its schedule.
	Viewable bool
}

// forUser tells the built-in administrator, who has no profile, what to do instead.
func forUser(handle func(*web.Request, *page) error) web.Handler {
	return func(req *web.Request) error {
		if req.Caller.Subject == access.Administrator {
			return req.Show(title, "me-administrator", nil)
		}
		view, err := req.Engine.Profiles.Get(req.Ctx, req.Caller, "")
		if err != nil {
			return err
		}
		if len(view.User.Channels) == 0 && !slices.Contains(view.Own, profile.Notify) {
			view.Steps = withoutChannels(view.Steps)
		}
		values := url.Values{"phone": {view.User.Phone}, "timezone": {cmp.Or(view.User.Timezone, req.Zone.String())}}
		if view.Waiting != nil {
			values.Set("phone", view.Waiting.Phone)
		}
		for _, name := range []string{"phone", "by", "code", "timezone"} {
			if req.HTTP.PostForm.Has(name) {
				values.Set(name, req.Field(name))
			}
		}
		return handle(req, &page{View: view, Form: web.FillForm(values)})
	}
}

// withoutChannels is for someone who has none. Steps that they start from these would otherwise warn of that.
func withoutChannels(steps []catalog.NotifyStep) (left []catalog.NotifyStep) {
	for _, step := range steps {
		step.By = slices.DeleteFunc(slices.Clone(step.By), func(way catalog.Way) bool { return way == catalog.ByChannels })
		if len(step.By) > 0 {
			left = append(left, step)
		}
	}
	return left
}

func (p *page) show(req *web.Request) error {
	duties, err := req.Engine.Schedules.OwnDuties(req.Ctx, req.Caller)
	if err != nil {
		return err
	}
	view, err := req.Engine.Definitions.View(req.Ctx, req.Caller)
	if err != nil {
		return err
	}
	now := req.Now()
	for _, duty := range duties[:min(len(duties), shiftRows)] {
		p.Shifts = append(p.Shifts, shift{
			Duty: duty, Now: !duty.From.After(now), Endless: duty.To.Sub(now) >= oncall.Horizon-24*time.Hour,
			Viewable: view.Find(catalog.Ref{Kind: catalog.KindSchedule, Name: duty.Schedule}) != nil,
		})
	}
	p.MoreShifts = len(duties) - len(p.Shifts)
	status := http.StatusOK
	if len(p.Form.Errors) > 0 {
		status = http.StatusUnprocessableEntity
	}
	return req.ShowAs(status, title, "me", p)
}

// IsOwn reports whether the person has set a field themselves.
func (p *page) IsOwn(field profile.Field) bool { return slices.Contains(p.Own, field) }

// Phone is the control for the number.
func (p *page) Phone() web.Control {
	control := p.Form.Field("phone", "Number", "With its country code, such as +44 7700 900123.")
	control.Type = "tel"
	return control
}

// CodeBy is the control for how the code comes.
func (p *page) CodeBy() web.Control {
	return p.Form.Choice("by", "Send the code by", "", []web.Option{{Value: string(catalog.BySMS), Label: "Text"}, {Value: string(catalog.ByCall), Label: "Call"}})
}

var wayLabels = map[catalog.Way]string{
	catalog.ByEmail: "Mail", catalog.ByChannels: "My channels", catalog.BySlack: "Slack", catalog.BySMS: "Text", catalog.ByCall: "Call",
}

// Ways are those of a step, in words.
func (*page) Ways(step catalog.NotifyStep) (labels []string) {
	for _, way := range step.By {
		labels = append(labels, cmp.Or(wayLabels[way], string(way)))
	}
	return labels
}

// Sentence is a warning of the profile, as it is shown.
func (*page) Sentence(warning string) string { return web.Sentence(warning) }
