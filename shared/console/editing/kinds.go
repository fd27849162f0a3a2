package editing

import (
	"slices"

	"rouse/shared/catalog"
	"rouse/shared/console/web"
	"rouse/shared/fault"
)

// The lists of the kinds that have pages of their own.
const (
	EscalationsPath = "/escalations"
	SchedulesPath   = "/schedules"
	ServersPath     = "/servers"
	ReactionsPath   = "/reactions"
)

// A KindPage describes the page that lists one kind of definition.
type KindPage struct {
	Kind               catalog.Kind
	Title, Path, About string
	// tabs come before those that every kind has.
	tabs []tab
	// starter is the YAML of a new one, after its name.
	starter string
}

func kindPages() []KindPage {
	all := []KindPage{
		{catalog.KindEscalation, "Escalations", EscalationsPath, "The stages of a chain: who is told, and who is next",
			[]tab{{Title: "Details"}, {Title: "Simulation", Path: "/simulation"}, {Title: "Security", Path: "/security"}}, "address: \ndelay: 15m\n"},
		{catalog.KindSource, "Alert sources", "", "Where alerts come from, and their first stage", nil, "escalation: \n"},
		{catalog.KindSchedule, "Schedules", SchedulesPath, "Who is on call when", []tab{{Title: "Calendar"}},
			"timezone: UTC\nrotations:\n  - users: []\n    start: \"2026-01-05 09:00\"\n    every: 1w\n"},
		{catalog.KindServer, "Servers", ServersPath, "Machines with an agent, and their checks", []tab{{Title: "Checks"}}, "checks:\n  - name: sshd\n    process: sshd\n"},
		{catalog.KindCheckSet, "Check sets", "", "Checks that many servers share", nil, "checks:\n  - name: sshd\n    process: sshd\n"},
		{catalog.KindProcess, "Reactions", ReactionsPath, "Process definitions: work that Rouse can have done", []tab{{Title: "Details"}}, "reactionType: Check\nscript: \n"},
		{catalog.KindHeartbeat, "Heartbeats", "", "Jobs that must report on time", nil, "every: 1d\ngrace: 1h\nsource: \n"},
		{catalog.KindQueue, "Queues", "", "Servers and users who share work", nil, "servers: []\nusers: []\n"},
		{catalog.KindUser, "Users", "", "People and programs", nil, "email: \nroles: [viewer]\n"},
		{catalog.KindTeam, "Teams", "", "People who own alerts together", nil, "members: []\nescalation: \n"},
		{catalog.KindRole, "Roles", "", "Privileges, and the applications in which they hold", nil, "privileges: [Alert.View]\n"},
		{catalog.KindChannel, "Channels", "", "Chats, phones and webhooks", nil, "url: \n"},
		{catalog.KindMaintenanceWindow, "Maintenance windows", "", "Silences that recur every week", nil, "match: {server: }\nduring: Sun 02:00-04:00\ntimezone: UTC\n"},
		{catalog.KindInhibitRule, "Inhibit rules", "", "Causes, and the effects that they hold back", nil, "cause: \neffect: \nequal: []\n"},
		{catalog.KindPhoneProvider, "Phone providers", "", "The Twilio account that calls and texts", nil, "accountSid: \nsecret: \nfrom: \n"},
		{catalog.KindSlackApp, "Slack apps", "", "The app that posts alerts with buttons", nil, "secret: \nsigningSecret: \n"},
		{catalog.KindIdentityProvider, "Identity providers", "", "Where people sign in", nil, "issuer: \nclientId: \nsecret: \n"},
		{catalog.KindRemote, "Remote systems", "", "Other instances, for promotions", nil, "url: \nsecret: \n"},
		{catalog.KindSettings, "Settings", "", "What holds for the whole engine", nil, "retention: 90d\n"},
	}
	for i, s := range all {
		if s.Path == "" {
			all[i].Path = definitionsPath + "/" + string(s.Kind)
		}
	}
	return all
}

func KindPageOf(kind catalog.Kind) KindPage {
	all := kindPages()
	return all[slices.IndexFunc(all, func(s KindPage) bool { return s.Kind == kind })]
}

// NewPath is the page that makes a new one.
func (s KindPage) NewPath() string {
	if s.Kind == catalog.KindEscalation {
		return s.Path + NewPage
	}
	return s.NewYAMLPath()
}

func (s KindPage) NewYAMLPath() string { return definitionsPath + "/" + string(s.Kind) + NewPage }

// askedKindPage returns the kind's page that the request's path is under.
func askedKindPage(req *web.Request) (KindPage, error) {
	for _, s := range kindPages() {
		if s.Path == web.SectionOf(req.HTTP.URL.Path) {
			return s, nil
		}
	}
	kind, err := catalog.ParseKind(req.HTTP.PathValue("kind"))
	if err != nil {
		return KindPage{}, fault.New(fault.NotFound, "%v", err)
	}
	return KindPageOf(kind), nil
}

// HomeOf is the first page of a definition.
func HomeOf(ref catalog.Ref) string { return KindPageOf(ref.Kind).Path + "/" + ref.Name }
