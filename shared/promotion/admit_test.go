package promotion_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/fault"
	"rouse/shared/promotion"
)

// applyTo returns the catalog with the documents applied.
func applyTo(t *testing.T, before *catalog.Catalog, documents ...string) *catalog.Catalog {
	t.Helper()
	if len(documents) == 0 {
		return before
	}
	after, _, err := before.Apply([]catalog.File{{Name: "test.yaml", Content: strings.Join(documents, "\n---\n")}}, catalog.Prune{})
	if err != nil {
		t.Fatal(err)
	}
	return after
}

func stageOf(application, name, person string) string {
	return "{kind: AlertEscalation, name: " + name + ", application: " + application + ", address: " + person + "@example.com}"
}

// receiverCatalog has a stage of each of two applications. The user dba may view
// only the stages of Databases.
func receiverCatalog(t *testing.T) *catalog.Catalog {
	t.Helper()
	return applyTo(t, catalog.Empty(), stageOf("Databases", "Duty", "ann"), stageOf("Shop", "Sales", "sam"),
		"{kind: Role, name: DatabaseViewer, applications: Databases, privileges: AlertEscalation.View}",
		"{kind: User, name: dba, roles: DatabaseViewer}")
}

func callerNamed(t *testing.T, user string) access.Caller {
	t.Helper()
	caller, err := access.Identify(access.User(user), receiverCatalog(t))
	if err != nil {
		t.Fatal(err)
	}
	return caller
}

func TestWhatAReceiverAdmits(t *testing.T) {
	duty, sales := stageOf("Databases", "Duty", "bob"), stageOf("Shop", "Sales", "sam")
	source := "{kind: AlertSource, name: Disks, application: Databases, escalation: Sales}"
	for _, c := range []struct {
		rule, application, pusher string
		meanwhile, sent           []string
		refusal                   fault.Code
		names                     string // What the refusal names or, without one, how many definitions there are.
	}{
		{"the application's definitions", "Databases", "dba", nil, []string{duty}, 0, "1"},
		{"with those that they depend on", "Databases", "admin", nil, []string{source, sales}, 0, "2"},
		{"but no others", "Databases", "admin", nil, []string{duty, sales}, fault.Invalid, "AlertEscalation Sales"},
		{"unless all applications are promoted", "", "admin", nil, []string{duty, sales}, 0, "2"},
		{"never a server", "", "admin", nil, []string{duty, "{kind: ProcessServer, name: db1}"}, fault.Invalid, "never promoted: ProcessServer db1"},
		{"never a user", "", "admin", nil, []string{"{kind: User, name: eve, roles: admin}"}, fault.Invalid, "never promoted: User eve"},
		{"not an empty promotion", "Databases", "admin", nil, nil, fault.Invalid, "no definitions"},
		{"not what the pushing user may not view, even unchanged", "Shop", "dba", nil, []string{sales}, fault.Forbidden, "AlertEscalation.View"},
		{"not what would undo a change since the difference was shown", "Databases", "admin", []string{stageOf("Databases", "Duty", "fix")}, []string{duty}, fault.Conflict, "AlertEscalation Duty"},
		{"the same change at both ends is no conflict", "Databases", "admin", []string{duty}, []string{duty}, 0, "1"},
		{"nor is a change to something else", "Databases", "admin", []string{stageOf("Shop", "Sales", "fix")}, []string{duty}, 0, "1"},
	} {
		shown := receiverCatalog(t)
		before := applyTo(t, shown, c.meanwhile...)
		count, err := promotion.Import{Application: c.application, Shown: shown, Before: before, After: applyTo(t, before, c.sent...)}.Admit(callerNamed(t, c.pusher))
		admitted := c.refusal == 0 && err == nil && strconv.Itoa(count) == c.names
		refused := fault.Is(err, c.refusal) && strings.Contains(err.Error(), c.names)
		if !admitted && !refused {
			t.Errorf("%s: got %d, %v", c.rule, count, err)
		}
	}
}

func TestWarningOfWhatOnlyTheReceiverHas(t *testing.T) {
	const warning = "a promotion deletes nothing, so the receiver keeps "
	for _, c := range []struct {
		application, pusher, sent string
		want                      []string
	}{
		{"Databases", "admin", "Duty", nil},
		{"Databases", "admin", "Night", []string{warning + "AlertEscalation Duty"}},
		{"", "admin", "Night", []string{warning + "AlertEscalation Duty, AlertEscalation Sales"}},
		{"", "dba", "Night", []string{warning + "AlertEscalation Duty"}},
	} {
		before := receiverCatalog(t)
		im := promotion.Import{Application: c.application, Before: before, After: applyTo(t, before, stageOf("Databases", c.sent, "ann"))}
		if got := im.Kept(callerNamed(t, c.pusher)); !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
