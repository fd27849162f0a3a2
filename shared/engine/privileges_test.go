package engine_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"rouse/client"
	"rouse/shared/protocol"
)

const (
	everyStageVerb = "AlertEscalation.View, AlertEscalation.Create, AlertEscalation.Edit, AlertEscalation.Delete"
	newWebOne      = "{kind: AlertEscalation, name: WebOne, application: Web, address: new@example.com}"
	newDBTwo       = "{kind: AlertEscalation, name: DbTwo, application: Db, address: new@example.com}"
)

func applyAs(n *harness, editor *client.Client, definitions ...string) error {
	return failure(editor.Apply(n.ctx, protocol.ApplyRequest{Files: n.Files(definitions...)}))
}

func expectHidden(n *harness, shown any, secrets ...string) {
	n.Helper()
	for _, secret := range secrets {
		if strings.Contains(fmt.Sprint(shown), secret) {
			n.Errorf("%q is shown in: %v", secret, shown)
		}
	}
}

func TestAnEditorChangesOnlyTheirApplication(t *testing.T) {
	withEngine(t, func(n *harness) {
		ed := n.As(protocol.Subject{User: "ed"})
		n.ExpectRefusal(applyAs(n, ed, newWebOne, newDBTwo, "{kind: AlertEscalation, name: WebTwo, application: Web, address: a@example.com}"),
			http.StatusForbidden, "DbTwo: needs AlertEscalation.View, AlertEscalation.Edit", "WebTwo: needs AlertEscalation.Create")
		expectHidden(n, string(sure(n.Definition(n.ctx, "escalation", "WebOne"))(n)), "new@example.com")
		n.ExpectRefusal(applyAs(n, ed, "{kind: AlertEscalation, name: DbTwo, application: Db, address: dba@example.com}"),
			http.StatusForbidden, "DbTwo: needs AlertEscalation.View, AlertEscalation.Edit")
		n.ExpectRefusal(failure(ed.Delete(n.ctx, protocol.DeleteRequest{Kind: "escalation", Names: []string{"WebOne"}})), http.StatusForbidden, "AlertEscalation.Delete")
		n.ExpectRefusal(applyAs(n, n.As(protocol.Subject{User: "noel"}), newWebOne), http.StatusForbidden, "AlertEscalation.Edit")
		n.ExpectRefusal(applyAs(n, n.As(protocol.Subject{User: "noel"}), "kind: nonsense"), http.StatusForbidden)

		expect(n, "an ordinary edit's error", applyAs(n, ed, newWebOne), nil)
		expect(n, "a viewer's error for no change", applyAs(n, n.As(protocol.Subject{User: "vera"}), newWebOne), nil)
	}, teams, userWith("ed", "Web", "AlertEscalation.View, AlertEscalation.Edit"))
}

func TestRollbackAndPruneAreReviewed(t *testing.T) {
	withEngine(t, func(n *harness) {
		ed := n.As(protocol.Subject{User: "ed"})
		n.Define("{kind: User, name: ed, roles: [edRole, admin]}")
		demoted := n.Define("{kind: User, name: ed, roles: edRole}").Revision
		n.Define(newWebOne)
		n.ExpectRefusal(failure(ed.Rollback(n.ctx, protocol.RollbackRequest{Revision: demoted - 1})), http.StatusForbidden, "User.Edit", "the role admin grants")
		expect(n, "what is rolled back", sure(ed.Rollback(n.ctx, protocol.RollbackRequest{Revision: demoted}))(n).Changes[0].Name, "WebOne")

		_, err := ed.Apply(n.ctx, protocol.ApplyRequest{Files: n.Files(newWebOne), Prune: &protocol.Prune{All: true}})
		n.ExpectRefusal(err, http.StatusForbidden, "AlertSource.Delete", "AlertEscalation.Delete")
		expectHidden(n, err, "Db", "db1", "olga", "WebAlerts")
	}, teams, userWith("ed", "Web", everyStageVerb))
}

func TestWhatMayBeDeletedAndNotViewedIsNotNamed(t *testing.T) {
	withEngine(t, func(n *harness) {
		pruned := sure(n.As(protocol.Subject{User: "ed"}).Apply(n.ctx, protocol.ApplyRequest{
			Files: n.Files("{kind: Queue, name: Mine, application: Old}"), Prune: &protocol.Prune{Application: "Old"},
		}))(n)
		expect(n, "the changes", len(pruned.Changes), 2)
		expectHidden(n, pruned, "Secret")
	}, "{kind: Queue, name: Secret, application: Old}", userWith("ed", "Old", "Queue.Create, Queue.Delete"))
}

func TestErrorsAndWarningsHideOtherApplications(t *testing.T) {
	withEngine(t, func(n *harness) {
		ed := n.As(protocol.Subject{User: "ed"})
		n.ExpectRefusal(failure(ed.Definition(n.ctx, "escalation", "WebOnne")), http.StatusNotFound, "did you mean WebOne")
		expectHidden(n, failure(ed.Definition(n.ctx, "escalation", "DbOnne")), "DbOne")
		expectHidden(n, failure(ed.Definition(n.ctx, "escalation", "DbOne")), "application Db")

		err := failure(ed.Delete(n.ctx, protocol.DeleteRequest{Kind: "escalation", Names: []string{"WebOne", "DbOnne"}}))
		n.ExpectRefusal(err, http.StatusUnprocessableEntity, "one AlertSource that you may not view")
		expectHidden(n, err, "WebAlerts", "DbOne")

		n.Define("{kind: AlertEscalation, name: DbTwo, application: Db, address: dba@example.com, delay: 1s, next: DbThree}",
			"{kind: AlertEscalation, name: DbThree, application: Db, address: dba@example.com, delay: 1s, next: WebOne}")
		looped := sure(ed.Apply(n.ctx, protocol.ApplyRequest{Files: n.Files("{kind: AlertEscalation, name: WebOne, application: Web, address: a@example.com, delay: 1s, next: DbTwo}")}))(n)
		n.ExpectIn(fmt.Sprint(looped.Warnings), "closes a loop")
		expectHidden(n, looped.Warnings, "DbThree")
	}, teams, userWith("ed", "Web", everyStageVerb))
}

func TestHistoryIsFilteredAndStillPaged(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.Define(newDBTwo)
		n.Define(newWebOne, "{kind: Queue, name: Extra}")
		ed := n.As(protocol.Subject{User: "ed"})
		newest := sure(ed.History(n.ctx, client.Paging{Limit: 1}))(n)
		rest := sure(ed.History(n.ctx, client.Paging{Limit: 1, Cursor: newest.Next}))(n)
		expect(n, "the newest", fmt.Sprint(newest.Items[0].Revision, " ", newest.Items[0].Summary), "3 update AlertEscalation WebOne")
		expect(n, "the rest", fmt.Sprint(rest.Items[0].Revision, " ", rest.Items[0].Summary, rest.Next), "1 create AlertEscalation WebOne")
		n.ExpectIn(sure(n.History(n.ctx, firstPage))(n).Items[2].Summary, "create AlertEscalation DbOne, ", ", and 12 more")
	}, teams, userWith("ed", "Web", "AlertEscalation.View"))
}

func TestADeletedUsersTokensStayDead(t *testing.T) {
	withEngine(t, func(n *harness) {
		old := n.As(protocol.Subject{User: "olga"})
		n.Define("{kind: User, name: olga, roles: viewer}")
		sure(old.Whoami(n.ctx))(n)
		sure(n.Delete(n.ctx, protocol.DeleteRequest{Kind: "user", Names: []string{"olga"}}))(n)
		sure(n.Rollback(n.ctx, protocol.RollbackRequest{Revision: 1}))(n)
		fresh := n.As(protocol.Subject{User: "olga"})
		n.Restart()
		n.ExpectRefusal(failure(old.Whoami(n.ctx)), http.StatusUnauthorized, "an earlier User olga")
		sure(fresh.Whoami(n.ctx))(n)
	}, teams)
}

func TestTokensGiveNobodyMoreThanTheyHave(t *testing.T) {
	withEngine(t, func(n *harness) {
		clerk := n.As(protocol.Subject{User: "clerk"})
		operators := sure(n.CreateToken(n.ctx, protocol.Subject{User: "olga"}))(n)
		n.ExpectRefusal(failure(clerk.CreateToken(n.ctx, protocol.Subject{User: "admin"})), http.StatusForbidden, "Role.Edit")
		n.ExpectRefusal(failure(clerk.RevokeToken(n.ctx, operators.ID)), http.StatusForbidden, "Alert.Acknowledge")
		sure(n.With(operators.Secret).Whoami(n.ctx))(n)
		sure(clerk.RevokeToken(n.ctx, sure(clerk.CreateToken(n.ctx, protocol.Subject{User: "noel"}))(n).ID))(n)
	}, teams, userWith("clerk", "", "Token.Manage"))
}

func TestChangesAndTokensAreAudited(t *testing.T) {
	withEngine(t, func(n *harness) {
		token := sure(n.CreateToken(n.ctx, protocol.Subject{User: "ed"}))(n)
		ed := n.With(token.Secret)
		sure(ed.Apply(n.ctx, protocol.ApplyRequest{Files: n.Files(newWebOne), DryRun: true}))(n)
		n.ExpectRefusal(applyAs(n, ed, newDBTwo), http.StatusForbidden)
		sure(ed.Apply(n.ctx, protocol.ApplyRequest{Files: n.Files(newWebOne)}))(n)
		sure(n.Delete(n.ctx, protocol.DeleteRequest{Kind: "user", Names: []string{"noel", "vera"}}))(n)
		sure(n.Rollback(n.ctx, protocol.RollbackRequest{Revision: 2}))(n)
		sure(n.RevokeToken(n.ctx, token.ID))(n)

		var trail []string
		for _, entry := range sure(n.Audit(n.ctx, client.Paging{Limit: 5}))(n).Items {
			trail = append(trail, strings.Join([]string{entry.By, entry.Action, entry.Object, entry.Detail}, " | "))
		}
		expect(n, "the trail", strings.Join(trail, "\n"), strings.Join([]string{
			"admin | Token.Manage | token " + token.ID + " | revoke for User ed",
			"admin | Catalog.Rollback | revision 4 | roll back to 2: create User noel, create User vera",
			"admin | Catalog.Delete | revision 3 | delete User noel, delete User vera",
			"ed | Catalog.Apply | revision 2 | update AlertEscalation WebOne",
			"admin | Token.Manage | token " + token.ID + " | create for User ed",
		}, "\n"))
	}, teams, userWith("ed", "Web", everyStageVerb))
}
