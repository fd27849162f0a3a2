package mepages

import (
	"strings"

	"rouse/shared/console/web"
	"rouse/shared/fault"
	"rouse/shared/profile"
)

func act(req *web.Request, p *page) error {
	switch req.Field("do") {
	case "phone":
		return setPhone(req, p)
	case "code":
		return confirmPhone(req, p)
	case "timezone":
		return setZone(req, p)
	case "reset":
		return reset(req, p, profile.Field(req.Field("field")))
	case "test":
		findings, err := req.Engine.Profiles.Test(req.Ctx, req.Caller, nil)
		if err != nil {
			return req.Failed(home, err)
		}
		p.Findings = findings
		return p.show(req)
	case "calendar":
		return showCalendar(req, p, false)
	case "new-calendar":
		q := web.Question{
			Title: "Replace your calendar's address?", Button: "Replace it", Cancel: home,
			Lines: []string{"The old address stops working at once. Each calendar app that uses it will need the new one."},
		}
		if !req.Confirmed(q) {
			return req.Ask(q)
		}
		return showCalendar(req, p, true)
	}
	return fault.New(fault.Invalid, "the form does not say what to do")
}

const noPhoneProvider = "Rouse cannot call or text yet. An administrator has to add a phone provider first"

// inFormsWords replaces the names of fields and flags, which the engine's refusals give for the command line.
var inFormsWords = strings.NewReplacer(
	"Timezone ", "The time zone ",
	"Phone needs a PhoneProvider to send its code, and none is defined", noPhoneProvider,
	"Phone ", "The number ",
	"add --code-by call", "choose Call",
)

// refuse shows an error beside a field.
func (p *page) refuse(req *web.Request, field string, err error) error {
	p.Form.Refuse(field, inFormsWords.Replace(strings.Join(req.Explain(err).Lines, " ")))
	return p.show(req)
}

func setPhone(req *web.Request, p *page) error {
	view, err := req.Engine.Profiles.Set(req.Ctx, req.Caller, profile.Request{Phone: new(req.Field("phone")), CodeBy: req.Field("by")})
	switch {
	case err != nil:
		return p.refuse(req, "phone", err)
	case view.Waiting != nil:
		return req.Done(home, "A code was sent to %s. Enter it below to put that number in force.", view.Waiting.Phone)
	}
	return req.Done(home, "Your number is %s. It needs no code.", view.User.Phone)
}

func confirmPhone(req *web.Request, p *page) error {
	view, refusal := req.Engine.Profiles.Confirm(req.Ctx, req.Caller, req.Field("code"))
	if refusal == nil {
		return req.Done(home, "Your number is now %s.", view.User.Phone)
	}
	var err error
	if p.View, err = req.Engine.Profiles.Get(req.Ctx, req.Caller, ""); err != nil {
		return err
	}
	if p.Waiting == nil {
		p.Form.Refuse("phone", "That code no longer works: it was used, has expired, or was tried too often. Ask for a new one.")
		return p.show(req)
	}
	return p.refuse(req, "code", refusal)
}

func setZone(req *web.Request, p *page) error {
	view, err := req.Engine.Profiles.Set(req.Ctx, req.Caller, profile.Request{Timezone: new(req.Field("timezone"))})
	if err != nil {
		return p.refuse(req, "timezone", err)
	}
	return req.Done(home, "Your time zone is now %s.", view.User.Timezone)
}

var fieldNouns = map[profile.Field]string{profile.Phone: "number", profile.Timezone: "time zone", profile.Notify: "steps"}

func reset(req *web.Request, p *page, field profile.Field) error {
	noun, known := fieldNouns[field]
	if !known {
		return fault.New(fault.Invalid, "the form does not say what to remove")
	}
	if !p.IsOwn(field) {
		return req.Warned(home, "You have not set your own %s, so nothing was changed.", noun)
	}
	q := web.Question{
		Title: "Remove your own " + noun + "?", Button: "Remove", Cancel: home,
		Lines: []string{"Rouse forgets what you set here. What an administrator has set for you, if anything, applies again."},
	}
	if !req.Confirmed(q) {
		return req.Ask(q)
	}
	if _, err := req.Engine.Profiles.Reset(req.Ctx, req.Caller, "", []string{string(field)}); err != nil {
		return req.Failed(home, err)
	}
	return req.Done(home, "Removed your own %s.", noun)
}

func showCalendar(req *web.Request, p *page, replace bool) error {
	address, err := req.Engine.Schedules.CalendarURL(req.Ctx, req.Caller, req.Caller.Name, replace)
	if err != nil {
		return req.Failed(home, err)
	}
	p.CalendarURL = address
	return p.show(req)
}
