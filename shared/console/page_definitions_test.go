package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"rouse/shared/catalog"
	"rouse/shared/engine/definitions"
	"rouse/shared/fault"
)

// twoTeams has an editor of the application Databases, who may view nothing of Payroll.
const twoTeams = `
{kind: AlertEscalation, name: One, application: Databases, address: one@example.com, delay: 15m, next: Two}
---
{kind: AlertEscalation, name: Two, application: Databases, address: two@example.com}
---
{kind: AlertEscalation, name: Salaries, application: Payroll, address: hush@example.com}
---
{kind: AlertSource, name: Db, application: Databases, escalation: One}
---
kind: Role
name: DbEditor
applications: [Databases]
privileges: [AlertEscalation.View, AlertEscalation.Create, AlertEscalation.Edit, AlertEscalation.Delete]
---
{kind: User, name: dana, email: dana@example.com, roles: [DbEditor]}
---
{kind: User, name: vic, email: vic@example.com, roles: [viewer]}
`

// form makes the values of name, value, name, value.
func form(pairs ...string) url.Values {
	values := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		values.Add(pair[0], pair[1])
	}
	return values
}

// Stored is a definition's YAML, or "" if there is none.
func (s *site) Stored(kind catalog.Kind, name string) string {
	s.Helper()
	definition, err := s.engine.Definitions.Get(s.ctx, s.admin, catalog.Ref{Kind: kind, Name: name})
	if fault.Is(err, fault.NotFound) {
		return ""
	}
	return catalog.YAML(sure(definition, err)(s))
}

func (s *site) ExpectStored(kind catalog.Kind, name string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if stored := s.Stored(kind, name); !strings.Contains(stored, part) {
			s.Fatalf("%s %s lacks %q:\n%s", kind, name, part, stored)
		}
	}
}

func (s *site) ExpectRevision(want int) {
	s.Helper()
	if got := sure(s.engine.Definitions.View(s.ctx, s.admin))(s).Revision(); got != want {
		s.Fatalf("revision %d is in force, want %d", got, want)
	}
}

// ExpectMarked wants the error beside the field.
func (p *webPage) ExpectMarked(field, phrase string) *webPage {
	p.browser.Helper()
	for node := range p.root.Descendants() {
		if attribute(node, "id") == "notes-"+field && strings.Contains(textOf(node), phrase) {
			return p
		}
	}
	p.browser.Fatalf("%s does not say %q beside %s:\n%s", p.URL, phrase, field, p.Text())
	return nil
}

func TestEveryKindHasAListAndAnEditor(t *testing.T) {
	onSite(t, twoTeams, func(s *site) {
		admin := s.SignIn("admin")
		admin.Get("/definitions").Expect("Escalations 3", "People 2")
		for _, kind := range catalog.Kinds() {
			admin.Get("/definitions/" + string(kind)).ExpectStatus(http.StatusOK).Follow("New").Expect("New ")
		}
		admin.Get("/definitions/Nonsense").ExpectStatus(http.StatusNotFound)
	})
}

func TestAListIsSearchedAndPaged(t *testing.T) {
	var many strings.Builder
	for i := range 60 {
		fmt.Fprintf(&many, "---\n{kind: User, name: u%02d, description: Team %d}\n", i, i%2)
	}
	onSite(t, many.String(), func(s *site) {
		list := s.SignIn("admin").Get("/definitions/User").Expect("u49").ExpectNo("u50")
		list.Follow("Next page").Expect("u50", "u59").ExpectNo("u49")
		list.Press("Find", form("q", "TEAM 1")).Expect("u01", "u59").ExpectNo("u02")
	})
}

func TestYAMLErrorsComeAtTheirLineWithTheTextKept(t *testing.T) {
	onSite(t, twoTeams, func(s *site) {
		typed := "\r\n# mine\r\nkind: AlertSource\r\nname: Db\r\nescalation: Onee\r\nackTimeout: 4\r\n"
		page := s.SignIn("admin").Get("/sources/Db/yaml").Press("Save", form("yaml", typed)).ExpectStatus(http.StatusUnprocessableEntity).
			Expect(`Line 5 : escalation "Onee" does not exist; did you mean One?`, `Line 6 : ackTimeout "4" has no unit`)
		page.Press("Save", nil).Expect("# mine", "Line 5 :")
		s.ExpectRevision(1)

		corrected := strings.NewReplacer("Onee", "Two", ": 4", ": 4h").Replace(typed)
		page.Press("Preview", form("yaml", corrected)).Expect("- escalation: One", "+ ackTimeout: 4h")
		s.ExpectRevision(1)
		page.Press("Save", form("yaml", corrected)).Expect("Saved Db in revision 2.")
		s.ExpectStored(catalog.KindSource, "Db", "escalation: Two")
	})
}

func TestYAMLNeverReplacesWhatWasNotOpened(t *testing.T) {
	onSite(t, twoTeams, func(s *site) {
		admin := s.SignIn("admin")
		admin.Get("/people/_new/yaml").Press("Save", form("yaml", "kind: User\nname: vic\n")).Expect("Line 2 : name is taken")
		vic := admin.Get("/people/vic/yaml")
		vic.Press("Save", form("yaml", "kind: User\nname: vic\n---\nkind: User\nname: dana\n")).Expect("Line 5 : name is taken")
		vic.Press("Save", form("yaml", "kind: User\nname: victor\n")).Expect("Line 2 : name and kind cannot change here")
		vic.Press("Save", form("yaml", "# nothing\n")).Expect("the text holds no definition")
		vic.Press("Save", form("revision", "")).Expect("does not say which revision")
		vic.Press("Save", form("revision", "9")).Expect("revision 9, which does not exist")
		s.ExpectRevision(1)
		vic.Follow("Duplicate").Press("Save", nil).Expect("Saved vic-copy")
		s.ExpectStored(catalog.KindUser, "vic-copy", "roles: viewer")
	})
}

func TestWarningsAreShownBeforeSaving(t *testing.T) {
	onSite(t, twoTeams, func(s *site) {
		warned := s.SignIn("admin").Get("/sources/Db/yaml").Press("Save", form("yaml", "kind: AlertSource\nname: Db\n")).Expect("nobody is told")
		warned.Press("Save anyway", form("yaml", "kind: AlertSource\nname: Db\n---\nkind: Role\nname: Empty\n")).Expect("grants nothing")
		s.ExpectRevision(1)
		warned.Press("Save anyway", nil).Expect("Saved Db")
	})
}

func TestWhatWasTypedOutlivesADelete(t *testing.T) {
	onSite(t, twoTeams, func(s *site) {
		editing := s.SignIn("admin").Get("/people/vic/yaml")
		s.SignIn("admin").Get("/people/vic/yaml").Follow("Delete…").Press("Delete", nil).Expect("Deleted User vic.")
		editing.Press("Save", form("yaml", "kind: User\nname: vic\ndescription: mine\n")).ExpectStatus(http.StatusConflict).
			Expect("User vic delete").Press("Create it again", nil)
		s.ExpectStored(catalog.KindUser, "vic", "description: mine")
	})
}

func TestOfManyEditorsAtOnceOneWinsEachDefinition(t *testing.T) {
	onSite(t, twoTeams, func(s *site) {
		names, outcomes := []string{"dana", "vic"}, make([]error, 12)
		var editors sync.WaitGroup
		for i := range outcomes {
			editors.Go(func() {
				_, outcomes[i] = s.engine.Definitions.SaveDraft(s.ctx, s.admin, definitions.Draft{
					Basis: definitions.Basis{Revision: 1}, Opened: []catalog.Ref{{Kind: catalog.KindUser, Name: names[i%2]}},
					Files: []catalog.File{{Name: "mine", Content: fmt.Sprintf("{kind: User, name: %s, description: by-%d-}", names[i%2], i)}},
				})
			})
		}
		editors.Wait()
		for i, err := range outcomes {
			if err == nil {
				s.ExpectStored(catalog.KindUser, names[i%2], fmt.Sprintf("by-%d-", i))
			} else if !fault.Is(err, fault.Conflict) {
				s.Fatal(err)
			}
		}
		s.ExpectRevision(3)
	})
}

func TestAViewerIsOfferedNoChanges(t *testing.T) {
	onSite(t, twoTeams, func(s *site) {
		vic := s.SignIn("vic")
		for _, path := range []string{"/escalations", "/escalations/One", "/escalations/One/yaml", "/escalations/One/security", "/definitions/User/dana", "/history/1"} {
			vic.Get(path).ExpectStatus(http.StatusOK).ExpectNo("New", "Save", "Duplicate", "Delete…", "Revoke…", "Grant", "Change…", "Roll back")
		}
		vic.Get("/escalations/_new").ExpectStatus(http.StatusForbidden)
	})
}

func TestAnEditorThatLostItsPrivilegeChangesNothing(t *testing.T) {
	onSite(t, twoTeams, func(s *site) {
		editing := s.SignIn("dana").Get("/escalations/Two")
		s.Define("{kind: User, name: dana, roles: [viewer]}")
		editing.Press("Save", form("description", "typed at length")).ExpectStatus(http.StatusForbidden).Expect("AlertEscalation.Edit", "typed at length")
		s.ExpectRevision(2)
	})
}
