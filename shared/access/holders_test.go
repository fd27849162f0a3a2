package access_test

import (
	"fmt"
	"testing"

	"rouse/shared/access"
	"rouse/shared/catalog"
)

const shopRoles = `
{kind: AlertEscalation, name: Duty, application: Shop, address: duty@example.com}
---
{kind: Role, name: ShopEditors, applications: [Shop], privileges: [AlertEscalation.View, AlertEscalation.Edit]}
---
{kind: Role, name: BankEditors, applications: [Bank], privileges: [AlertEscalation.View, AlertEscalation.Edit]}
---
{kind: User, name: ann, roles: [ShopEditors]}
---
{kind: User, name: bob, roles: [BankEditors]}
`

func applyRoles(t *testing.T, before *catalog.Catalog, content string) *catalog.Catalog {
	t.Helper()
	after, _, err := before.Apply([]catalog.File{{Name: "roles.yaml", Content: content}}, catalog.Prune{})
	if err != nil {
		t.Fatal(err)
	}
	return after
}

func TestWhoHoldsWhatOnADefinition(t *testing.T) {
	t.Parallel()
	definitions := applyRoles(t, catalog.Empty(), shopRoles)
	admin, _ := access.BuiltIn(access.Administrator)
	got := map[string]string{}
	for _, holding := range admin.Holdings(definitions.Escalation("Duty").Head(), definitions) {
		got[holding.Role] = fmt.Sprint(holding.Verbs, holding.Users)
	}
	for role, want := range map[string]string{"ShopEditors": "[View Edit] [ann]", "viewer": "[View] []", "BankEditors": ""} {
		if got[role] != want {
			t.Errorf("%s holds %q, want %q", role, got[role], want)
		}
	}
}

func TestWhoseRightsAChangeReaches(t *testing.T) {
	t.Parallel()
	before := applyRoles(t, catalog.Empty(), shopRoles)
	admin, _ := access.BuiltIn(access.Administrator)
	for change, want := range map[string]string{
		"{kind: Role, name: ShopEditors, applications: [Shop], privileges: [AlertEscalation.View]}": "[{ann [] [{[AlertEscalation.Edit] [Shop]}] [View]  0}]",
		"{kind: User, name: bob, roles: [BankEditors, ShopEditors]}":                                "[{bob [{[AlertEscalation.View AlertEscalation.Edit] [Shop]}] [] [View Edit]  0}]",
		"{kind: Role, name: Unheld, privileges: [AlertEscalation.View]}":                            "[]",
	} {
		changes := catalog.Diff(before, applyRoles(t, before, change))
		if got := fmt.Sprint(admin.Reaches(changes, before.Escalation("Duty").Head(), before)); got != want {
			t.Errorf("%s reaches %s, want %s", change, got, want)
		}
	}
}
