package console_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/engine/records"
)

// byMailOnly keeps alerts from the channels, to which this site cannot post.
const byMailOnly = "{kind: AlertEscalation, name: One, address: a@example.com}"

func TestTheListsOfSetUpSayWhatMatters(t *testing.T) {
	onSite(t, awkward, func(s *site) {
		s.Define(byMailOnly)
		admin := s.SignIn("admin")
		admin.Get("/people").Expect("ann@example.com +447700900123", "bob@example.com cannot acknowledge db")
		admin.Get("/teams").Expect("bob, ann One")
		admin.Get("/sources").Expect("team db 3 routes", "Rouse's server alerts stage One")
		admin.Get("/channels").Expect("Secret URL chat-url ann").Follow("Hook").Expect("Webhook", "Used by ann")
		admin.Get("/maintenance").Expect("server=db*", "next Sun 2 Jan 02:00")
		admin.Get("/heartbeats").Expect("NEW").Follow("backup").Expect(publicURL+"/").Press("Replace…", nil).Press("Replace it", nil).Expect("backup has a new URL.")
		s.Pass(3 * time.Hour)
		admin.Get("/heartbeats/backup").Expect("DOWN").Follow("See its alert").ExpectStatus(http.StatusOK)
	})
}

var shownKey = regexp.MustCompile(`Bearer (\S+)'`)

func TestAKeyIsShownOnceAndWorksUntilItIsRevoked(t *testing.T) {
	onSite(t, awkward, func(s *site) {
		s.Define(byMailOnly)
		admin := s.SignIn("admin")
		made := admin.Get("/sources/Ops").Expect("It has none").Press("Make a key", nil).Expect("Copy the key now")
		key := shownKey.FindStringSubmatch(made.Text())[1]
		send := func() *webPage {
			r := sure(http.NewRequest(http.MethodPost, publicURL+"/v1/webhooks/json", strings.NewReader(`{"title": "Disk full"}`)))(s)
			r.Header.Set("Authorization", "Bearer "+key)
			return s.Stranger().Do(r)
		}
		if status := send().Status; status >= http.StatusMultipleChoices {
			s.Fatalf("the key is answered with %d", status)
		}
		made.Follow("Done").ExpectNo(key).Press("Revoke…", nil).Press("Revoke", nil).Expect("Revoked the key", "It has none")
		send().ExpectStatus(http.StatusUnauthorized)
		admin.Get("/sources/Ops").Press("Send a test alert", form("severity", "warning")).Expect("Raised a test alert on Ops.", "Test alert from admin")
	})
}

func TestASecretIsSetWithItsDefinitionOrNotAtAll(t *testing.T) {
	onSite(t, awkward, func(s *site) {
		const value = "ntfy://user:hunter2@127.0.0.1/pager"
		stored := func() int {
			return len(sure(s.engine.Secrets.List(s.ctx, s.admin, records.Paging{Limit: 10}))(s).Items)
		}
		admin := s.SignIn("admin")
		refused := admin.Get("/channels/_new").Press("Save", form("name", "Pager", "password-secret", "notaurl")).expectBeside("password-secret", "not a URL")
		refused = refused.Press("Save", form("name", "Hook", "password-secret", value)).expectBeside("name", "is taken")
		if stored() != 0 {
			s.Fatal("a refused form set its secret")
		}
		saved := refused.Press("Save", form("name", "Pager")).Expect("Saved Pager in revision 2, and set the secret channel.Pager.secret.2.")
		if stored() != 1 || strings.Contains(saved.Follow("Edit").Source, "hunter2") {
			s.Fatal("the secret is not stored, or is shown")
		}
		saved.Follow("Duplicate").Press("Save", form("password-secret", value+"2")).Expect("also used by Channel Pager")
	})
}

func TestANewPersonMayAcknowledgeAndLosingThatWarns(t *testing.T) {
	onSite(t, awkward, func(s *site) {
		admin := s.SignIn("admin")
		admin.Get("/people/_new").Press("Save", form("name", "cy", "email", "cy@example.com")).Expect("Saved cy")
		s.expectYAML(catalog.KindUser, "cy", "email: cy@example.com\nroles: operator\n")
		admin.Get("/people/ann").Press("Save", form("roles", "viewer")).Expect("User ann: is paged, but no role of theirs lets them acknowledge")
	})
}

func TestARenameIsPreviewedAndTakesItsReferrersAlong(t *testing.T) {
	onSite(t, awkward, func(s *site) {
		page := s.SignIn("admin").Get("/people/ann").Follow("Rename…").Press("Preview", form("name", "bob")).expectBeside("name", "is taken")
		page = page.Press("Preview", form("name", "anna")).Expect("would also change 3 definitions", "user:anna", "Reports, timelines").ExpectNo("for good")
		page.Press("Rename", nil).Expect("Renamed ann to anna in revision 2.")
		s.expectYAML(catalog.KindTeam, "db", "application: Shop\nmembers:\n  - bob\n  - anna\nescalation: One\n")
	})
}

func TestEveryKindButTheSettingsCanBeRenamed(t *testing.T) {
	onSite(t, awkward, func(s *site) {
		view := sure(s.engine.Definitions.View(s.ctx, s.admin))(s)
		for _, kind := range catalog.Kinds() {
			for _, definition := range view.OfKind(kind) {
				ref := definition.Head().Ref()
				if _, err := s.engine.Definitions.Rename(s.ctx, s.admin, ref, ref.Name+"2", false); (err != nil) != (kind == catalog.KindSettings) {
					s.Errorf("renaming %s: %v", ref, err)
				}
			}
		}
	})
}

func TestPreviewsSayWhatChangesForPeopleAndOneDefinitionComesBack(t *testing.T) {
	onSite(t, awkward, func(s *site) {
		admin := s.SignIn("admin")
		s.Define("{kind: User, name: cy, email: cy@example.com}\n---\n{kind: AlertEscalation, name: One, address: 'user:cy'}")
		admin.Get("/history/1/rollback").Expect("The team db would page", "in place of cy", "User cy: their sign-ins, tokens")
		admin.Get("/sources/Lost/edit").Press("Preview", form("escalation", "")).Expect("would page nobody first")

		admin.Get("/heartbeats/backup").Follow("Delete…").Press("Delete", nil)
		s.Define("{kind: User, name: later}")
		admin.Get("/history/3").Follow("Bring back…").Press("Bring it back", nil).Expect("Brought back Heartbeat backup in revision 5.")
		admin.Get("/people/later").ExpectStatus(http.StatusOK)
	})
}

func TestAFormOutlivesARenameByAColleague(t *testing.T) {
	onSite(t, awkward, func(s *site) {
		admin := s.SignIn("admin")
		open, ann := admin.Get("/teams/db"), s.SignIn("ann")
		sure(s.engine.Definitions.Rename(s.ctx, s.admin, catalog.Ref{Kind: catalog.KindTeam, Name: "db"}, "dba", false))(s)
		open.Press("Save", form("description", "mine")).Expect("it was renamed to dba").Press("Save over their change", nil).Expect("Saved dba")
		admin.Get("/teams/db/yaml").Expect("name: dba")
		sure(s.engine.Definitions.Rename(s.ctx, s.admin, catalog.Ref{Kind: catalog.KindUser, Name: "ann"}, "anna", false))(s)
		ann.Get("/alerts").Expect("anna Sign out")
		admin.Get("/maintenance/_new").Press("Save", nil).expectBeside("match", `such as server with "db*"`)
	})
}
