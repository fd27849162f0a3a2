package editing

import (
	"slices"
	"strings"
	"sync"

	"rouse/shared/catalog"
	"rouse/shared/console/web"
	"rouse/shared/fault"
)

// The lists of the kinds that have a place in the navigation.
const (
	EscalationsPath = "/escalations"
	SchedulesPath   = "/schedules"
	ServersPath     = "/servers"
	ReactionsPath   = "/reactions"
	PeoplePath      = "/people"
	TeamsPath       = "/teams"
	SourcesPath     = "/sources"
	ChannelsPath    = "/channels"
	HeartbeatsPath  = "/heartbeats"
	MaintenancePath = "/maintenance"
)

// A KindPage describes the page that lists one kind of definition.
type KindPage struct {
	Kind catalog.Kind
	// Noun is what people call one of them.
	Noun, Title, Path, About string
	// tabs come before those that every kind has. A kind with none has its form as its first page.
	tabs []tab
}

var editTab = tab{Title: "Edit", Path: "/edit"}

var kindPages = sync.OnceValue(func() []KindPage {
	details := []tab{{Title: "Details"}, editTab}
	all := []KindPage{
		{catalog.KindEscalation, "stage", "Escalations", EscalationsPath, "Chains of stages: who is paged, and who is next",
			[]tab{{Title: "Chain"}, {Title: "Simulation", Path: "/simulation"}, {Title: "Security", Path: "/security"}}},
		{catalog.KindSource, "source", "Sources", SourcesPath, "Where alerts come from, and where they go", details},
		{catalog.KindSchedule, "schedule", "Schedules", SchedulesPath, "Who is on call when", []tab{{Title: "Calendar"}, editTab}},
		{catalog.KindServer, "server", "Servers", ServersPath, "Machines with an agent, and their checks", []tab{{Title: "Checks"}, editTab}},
		{catalog.KindCheckSet, "check set", "Check sets", "", "Checks that many servers share", nil},
		{catalog.KindProcess, "reaction", "Reactions", ReactionsPath, "Process definitions: repairs and other work that Rouse runs", details},
		{catalog.KindHeartbeat, "heartbeat", "Heartbeats", HeartbeatsPath, "Jobs that must report on time", details},
		{catalog.KindQueue, "queue", "Queues", "", "Servers and users who share work", nil},
		{catalog.KindUser, "person", "People", PeoplePath, "Those who are paged or sign in, and programs that hold tokens", nil},
		{catalog.KindTeam, "team", "Teams", TeamsPath, "People who own alerts together", nil},
		{catalog.KindRole, "role", "Roles", "", "Privileges, and the applications in which they hold", nil},
		{catalog.KindChannel, "channel", "Channels", ChannelsPath, "Chats, phones and webhooks", details},
		{catalog.KindMaintenanceWindow, "maintenance window", "Maintenance", MaintenancePath, "Silences that recur every week", nil},
		{catalog.KindInhibitRule, "inhibit rule", "Inhibit rules", "", "Causes, and the effects that they hold back", nil},
		{catalog.KindPhoneProvider, "phone provider", "Phone providers", "", "The Twilio account that calls and texts", nil},
		{catalog.KindSlackApp, "Slack app", "Slack apps", "", "The app that posts alerts with buttons", nil},
		{catalog.KindIdentityProvider, "identity provider", "Identity providers", "", "Where people sign in", nil},
		{catalog.KindRemote, "remote system", "Remote systems", "", "Other instances, for promotions", nil},
		{catalog.KindSettings, "settings", "Settings", "", "What holds for the whole engine", nil},
	}
	for i, s := range all {
		if s.Path == "" {
			all[i].Path = definitionsPath + "/" + string(s.Kind)
		}
	}
	return all
})

// KindPageOf returns the page of a kind, which must be one of catalog.Kinds.
func KindPageOf(kind catalog.Kind) KindPage {
	all := kindPages()
	return all[slices.IndexFunc(all, func(s KindPage) bool { return s.Kind == kind })]
}

// NewPath is the page that makes a new one.
func (s KindPage) NewPath() string { return s.Path + NewPage }

// NewYAMLPath is the page that makes a new one from YAML.
func (s KindPage) NewYAMLPath() string { return s.NewPath() + "/yaml" }

// InNavigation reports whether the navigation leads to the list.
func (s KindPage) InNavigation() bool { return !strings.HasPrefix(s.Path, definitionsPath) }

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
