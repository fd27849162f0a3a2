package account

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	"rouse/shared/catalog"
	"rouse/shared/catalog/hours"
)

const (
	maxSteps = 20
	// Push is the way of the service's own app.
	Push catalog.Way = "push"
)

// A Person is a user of the service.
type Person struct {
	Foreign
	Email, Timezone string
	// Phones are all their numbers, in the form +44-7700900123.
	Phones []string
	Steps  []Step
	// Admin and ReadOnly say what their role allowed.
	Admin, ReadOnly bool
}

// A Step is one try at reaching a person.
type Step struct {
	By catalog.Way
	// To is a mail address or a number, if the service says.
	To    string
	After time.Duration
	// Least is the least severity for which it is taken.
	Least catalog.Severity
}

type person struct {
	*catalog.User
	readOnly bool
	// team is the first that they are in, and paged says that anything can page them.
	team  string
	paged bool
}

// AddUsers defines everyone. Call it first.
func (a *Account) AddUsers(people []Person) {
	a.NameAll(catalog.KindUser, Foreigns(people, Person.called))
	for _, p := range people {
		if key := (foreignKey{catalog.KindUser, strings.ToLower(p.Email)}); p.Email != "" {
			a.byName[key] = a.Name(catalog.KindUser, p.called())
		}
	}
	for _, p := range people {
		a.addUser(p)
	}
}

// called takes the name from the mail address where little would be left of the person's own.
func (p Person) called() Foreign {
	local, _, _ := strings.Cut(p.Email, "@")
	if strings.TrimSpace(p.Name) == "" || strings.ContainsFunc(p.Name, func(r rune) bool { return r > unicode.MaxASCII }) {
		return Foreign{ID: cmp.Or(p.ID, p.Email, p.Name), Name: cmp.Or(local, p.Name)}
	}
	return Foreign{ID: cmp.Or(p.ID, p.Email), Name: p.Name, Tag: local}
}

func (a *Account) addUser(p Person) {
	u := &catalog.User{Header: a.Header(catalog.KindUser, p.called(), ""), Aliased: a.Aliased(catalog.KindUser, p.Foreign)}
	if p.called().Name != p.Name {
		u.Description = p.Name
	}
	subject := u.Ref().String()
	var err error
	if u.Email, err = catalog.ParseAddress(p.Email); err != nil {
		u.Email = ""
		a.Note(MayPageFewer, subject, "Their mail address is not valid.", "Give the User an `email`.")
	}
	if _, err := hours.Zone(p.Timezone); err == nil {
		u.Timezone = p.Timezone
	} else if p.Timezone != "" {
		a.Note(LeftOut, subject, "Rouse does not know their time zone.", "Give the User a `timezone`.")
	}
	if p.Admin {
		a.Note(Changed, subject, "They were an administrator. Rouse's administrators can run scripts on servers, so nobody is made one.", "Add the role `admin` to those who should have it.")
	}
	u.Phone = a.phoneOf(p, subject)
	u.Notify = a.stepsOf(p, u, subject)
	a.hasPhone = a.hasPhone || u.Phone != ""
	a.users[u.Name] = &person{User: u, readOnly: p.ReadOnly}
}

// phoneOf prefers the number that is called, then the one that is texted.
func (a *Account) phoneOf(p Person, subject string) (phone string) {
	var used []string
	for _, way := range []catalog.Way{catalog.ByCall, catalog.BySMS} {
		for _, step := range p.Steps {
			if step.By == way && step.To != "" {
				used = append(used, step.To)
			}
		}
	}
	for i, written := range slices.Concat(used, p.Phones) {
		switch number, err := catalog.ParsePhone(written); {
		case err != nil:
			a.Note(MayPageFewer, subject, "One of their phone numbers is not valid.", "Check the User's `phone`.")
		case phone == "":
			phone = number
			// Italy is the one large country whose numbers keep their zero.
			if country, national, _ := strings.Cut(written, "-"); strings.HasPrefix(national, "0") && country != "+39" {
				a.Note(MayPageFewer, subject, "Their number has a zero after the country code, which is seldom dialled from abroad.", "Check the User's `phone`.")
			}
		case number != phone && i < len(used):
			a.Note(MayPageFewer, subject, "They were paged at several numbers, and a User has one. All their calls and texts go to the number that was called first.", "Check the User's `phone`.")
		}
	}
	return phone
}

func (a *Account) stepsOf(p Person, u *catalog.User, subject string) []catalog.NotifyStep {
	if len(p.Steps) == 0 {
		a.Note(Changed, subject, "No rule of theirs was found for new alerts. They get Rouse's default: a mail at once and, if they have a phone, a call after a minute.", "Nothing, unless they want steps of their own.")
		return nil
	}
	rings := slices.ContainsFunc(p.Steps, func(s Step) bool { return s.By == catalog.ByCall })
	var steps []Step
	for _, step := range p.Steps {
		switch {
		case step.By == Push && u.Phone == "":
			a.Note(MayPageFewer, subject, "They were paged in the mobile app and have no phone, so only mail reaches them.", "Give them a `phone` and a step that calls it, or a push service as a Channel.")
			continue
		case step.By == Push && rings:
			a.Note(Approximated, subject, "Rouse has no mobile app, so that step is left out. They are still called.", "For push, give them a Channel such as ntfy or Pushover, and a step with `by: channels`.")
			continue
		case step.By == Push:
			a.Note(Approximated, subject, "Rouse has no mobile app, and nothing else would have rung. For errors and critical alerts, they are called in its place.", "For push, give them a Channel such as ntfy or Pushover, and a step with `by: channels`.")
			step.By = catalog.ByCall
			if catalog.Error.Above(step.Least) {
				step.Least = catalog.Error
			}
		case step.By == catalog.ByEmail && step.To != "" && !strings.EqualFold(step.To, u.Email):
			a.Note(Approximated, subject, "They were mailed at a second address, and a User has one.", "Check the User's `email`.")
		case step.By != catalog.ByEmail && step.By != catalog.BySMS && step.By != catalog.ByCall:
			a.Note(MayPageFewer, subject, "One of their steps uses a way other than mail, text, call or push, such as a chat.", "Add a step with `by: slack` or a Channel.")
			continue
		case step.By != catalog.ByEmail && u.Phone == "":
			a.Note(MayPageFewer, subject, "They have a step that calls or texts, and no usable phone.", "Give them a `phone`, and add the step again.")
			continue
		}
		if step.After < 0 || step.After > 24*time.Hour {
			step.After = min(max(step.After, 0), 24*time.Hour)
			a.Note(Approximated, subject, "A step came after more than a day, and now comes after one.", "Nothing.")
		}
		steps = append(steps, step)
	}
	if !slices.ContainsFunc(steps, func(s Step) bool { return s.By == catalog.ByEmail && s.After == 0 && s.Least == catalog.Info }) {
		a.Note(Changed, subject, "They are now also mailed at once about every page, so that one reaches them before phones are set up.", "Remove that step if it is not wanted.")
		steps = append(steps, Step{By: catalog.ByEmail, Least: catalog.Info})
	}
	merged := mergeSteps(steps)
	if len(merged) > maxSteps {
		a.Note(MayPageFewer, subject, "They have more than 20 steps, and the latest are left out.", "Check the User's `notify`.")
	}
	return merged[:min(len(merged), maxSteps)]
}

// mergeSteps keeps the lowest severity of each way at each time, and joins the ways that agree.
func mergeSteps(steps []Step) (merged []catalog.NotifyStep) {
	ways, severities := []catalog.Way{catalog.ByEmail, catalog.BySMS, catalog.ByCall}, catalog.Severities()
	slices.SortStableFunc(steps, func(x, y Step) int {
		return cmp.Or(cmp.Compare(x.After, y.After), slices.Index(ways, x.By)-slices.Index(ways, y.By), slices.Index(severities, y.Least)-slices.Index(severities, x.Least))
	})
	for _, step := range slices.CompactFunc(steps, func(x, y Step) bool { return x.After == y.After && x.By == y.By }) {
		next := catalog.NotifyStep{By: []catalog.Way{step.By}, After: catalog.Duration(step.After), Severity: step.Least}
		if step.By == catalog.ByEmail && step.Least == catalog.Info || step.By != catalog.ByEmail && step.Least == catalog.Error {
			next.Severity = "" // It is the way's default.
		}
		if last := len(merged) - 1; last >= 0 && merged[last].After == next.After && merged[last].Severity == next.Severity {
			merged[last].By = append(merged[last].By, step.By)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

func (a *Account) pages(users ...string) {
	for _, name := range users {
		if p := a.users[name]; p != nil {
			p.paged = true
		}
	}
}

// The roles that imported users get.
var (
	responder = catalog.Role{
		Header: catalog.Header{Kind: catalog.KindRole, Name: "OnCallResponder", Description: "Answers alerts, swaps shifts and silences what is being worked on."},
		Privileges: []catalog.Privilege{
			catalog.AlertView, catalog.AlertRaise, catalog.AlertAcknowledge, catalog.AlertResolve, catalog.AlertEscalate,
			catalog.ScheduleOverride, catalog.SilenceView, catalog.SilenceAdd, catalog.SilenceEnd,
			view(catalog.KindSchedule), view(catalog.KindTeam), view(catalog.KindUser), view(catalog.KindEscalation), view(catalog.KindSource), view(catalog.KindHeartbeat),
		},
	}
	stakeholder = catalog.Role{
		Header:     catalog.Header{Kind: catalog.KindRole, Name: "OnCallStakeholder", Description: "Sees alerts and who is on call."},
		Privileges: []catalog.Privilege{catalog.AlertView, view(catalog.KindSchedule), view(catalog.KindTeam)},
	}
)

func view(kind catalog.Kind) catalog.Privilege { return kind.Privilege(catalog.VerbView) }

// Finish adds the users to their files, now that it is known who can be paged and so must be able
// to answer. Call it last.
func (a *Account) Finish() {
	for _, t := range a.teams {
		if t.Escalation == "" {
			a.pages(t.Members...)
		}
	}
	var users []Entry
	used := map[string]bool{}
	for _, p := range a.users {
		p.Roles = []string{responder.Name}
		if p.readOnly && !p.paged {
			p.Roles = []string{stakeholder.Name}
		}
		used[p.Roles[0]] = true
		users = append(users, Entry{p.team, p.User})
	}
	for _, role := range []catalog.Role{responder, stakeholder} {
		if used[role.Name] {
			a.Add("", &role)
		}
	}
	slices.SortFunc(users, func(x, y Entry) int { return cmp.Compare(x.Definition.Head().Name, y.Definition.Head().Name) })
	for _, user := range users {
		a.Add(user.Team, user.Definition)
	}
	a.tidyTexts()
	if a.hasPhone {
		a.Add("", &catalog.PhoneProvider{
			Header:     catalog.Header{Kind: catalog.KindPhoneProvider, Name: "twilio", Description: "A placeholder. Put in the SID and the number of your Twilio account."},
			AccountSID: "AC" + strings.Repeat("0", 32), Secret: "twilio-token", From: "+12025550100",
		})
		a.Note(MayPageFewer, "PhoneProvider twilio", "Rouse calls and texts through your own Twilio account, and this definition is a placeholder. Until it is filled in, people get only mail.",
			"Put your SID and number in `phone-provider.yaml`, and run `rouse secret set twilio-token`. If your Rouse has a PhoneProvider already, put a copy of that in the file.")
	}
}
