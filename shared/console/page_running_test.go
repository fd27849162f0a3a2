package console_test

import (
	"testing"

	"golang.org/x/net/html"

	"rouse/shared/access"
	"rouse/shared/check"
	"rouse/shared/engine/checks"
	"rouse/shared/process"
	"rouse/shared/session"
)

// ExpectRefreshEvery looks at the page's first live region.
func (p *webPage) ExpectRefreshEvery(t *testing.T, seconds string) *webPage {
	t.Helper()
	for node := range p.root.Descendants() {
		if node.Type == html.ElementNode && hasAttribute(node, "data-live") {
			if got := attribute(node, "data-live"); got != seconds {
				t.Errorf("%s refreshes every %s seconds, want %s", p.URL.Path, got, seconds)
			}
			return p
		}
	}
	t.Errorf("%s does not refresh", p.URL.Path)
	return p
}

func TestARunningScriptIsWatchedOnItsAlertAndItsProcess(t *testing.T) {
	onSite(t, healing, func(s *site) {
		agent, _ := access.BuiltIn(access.Server("db1"))
		opened := sure(s.engine.Sessions.Open(s.ctx, agent, session.Terms{Name: "db1"}))(s)
		result := checks.Result{Server: "db1", Check: "postgres", Status: check.Fail}
		receipt := sure(s.engine.Checks.Report(s.ctx, agent, result))(s)
		admin, alertPath := s.SignIn("admin"), "/alerts/"+receipt.Alert.ID
		sure(s.engine.Processes.StartActivity(s.ctx, agent, receipt.Activity, process.Holder{Session: opened.ID}))(s)
		admin.Get(alertPath).Expect("Running now: Restart", "has no output yet").ExpectRefreshEvery(s.T, "2")

		sure(s.engine.Sessions.ReportOutput(s.ctx, agent, receipt.Activity, opened.ID, "<b>stopping</b>"))(s)
		admin.Get(alertPath).Expect("Running now", "<b>stopping</b>").Follow("See the process").Expect("ACTIVE", "<b>stopping</b>").ExpectRefreshEvery(s.T, "2")

		sure(s.engine.Processes.FinishActivity(s.ctx, agent, receipt.Activity, opened.ID, process.Ending{State: process.Completed, Output: "started"}))(s)
		sure(s.engine.Alerts.Resolve(s.ctx, s.admin, receipt.Alert.ID))(s)
		admin.Get(alertPath).Expect("started").ExpectNo("Running now", "stopping").ExpectRefreshEvery(s.T, "10")
	})
}
