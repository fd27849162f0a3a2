package binary

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/program"
	"rouse/e2e/internal/testutil"
	"rouse/importer/standin"
)

// runImport returns all that the command printed, and its exit status.
func runImport(key string, args ...string) (string, int) {
	out, err := program.Command(program.Path, []string{"OPSGENIE_API_KEY=" + key, "PAGERDUTY_API_KEY=" + key}, append([]string{"import"}, args...)...).CombinedOutput()
	return string(out), program.ExitStatus(err)
}

func TestMovingFromAnotherPager(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		service          string
		account          *standin.Server
		users, added     string
		schedule, onCall string
	}{
		{"opsgenie", standin.Opsgenie(time.Now()), "/v2/users", "Added 2 overrides and 1 silence.", "DB-team_schedule", "dee"},
		{"pagerduty", standin.PagerDuty(time.Now()), "/users", "Added 1 override and 1 silence.", "Primary", "cy"},
	} {
		t.Run(c.service, func(t *testing.T) {
			t.Parallel()
			c.account.PageSize, c.account.Trouble[c.users] = 2, []int{http.StatusTooManyRequests, http.StatusServiceUnavailable, http.StatusTooManyRequests}
			server, first, out := httptest.NewServer(c.account), t.TempDir(), t.TempDir()
			printed, status := runImport(standin.Key+"\r\n", c.service, "--out", first, "--api-url", server.URL)
			server.Close()
			if status != 0 || !strings.Contains(printed, "429") || !strings.Contains(printed, "Read schedules: 2 of 2") || c.account.Asked(c.users) < 5 {
				t.Fatalf("exit status %d after %d requests for users:\n%s", status, c.account.Asked(c.users), printed)
			}
			if printed, status := runImport("", c.service, "--out", out, "--from", filepath.Join(first, "raw")); status != 0 {
				t.Fatalf("offline, exit status %d:\n%s", status, printed)
			}

			engine, err := deploy.LaunchBinary(t.TempDir())
			testutil.Must(t, err)
			t.Cleanup(func() { testutil.Must(t, engine.Close()) })
			rouse := func(token, stdin, want string, args ...string) string {
				t.Helper()
				printed, err := program.Run(engine.URL(), token, stdin, args...)
				if err != nil || !strings.Contains(printed, want) {
					t.Fatalf("rouse %v printed %s, want %s: %v", args, printed, want, err)
				}
				return strings.TrimSpace(printed)
			}
			admin, definitions := engine.AdminToken(), filepath.Join(out, "definitions")
			if _, err := program.Run(engine.URL(), admin, "", "import", "overrides", out); err == nil || !strings.Contains(err.Error(), "been applied?") {
				t.Errorf("overrides before the definitions give %v", err)
			}
			rouse(admin, "", "Valid", "validate", "-f", definitions)
			rouse(admin, "", " 0 failed", "test", "-f", definitions)
			rouse(admin, "", "", "apply", "-f", definitions)
			rouse(admin, "", c.added, "import", "overrides", out)
			rouse(admin, "", "Added 0 overrides and 0 silences.", "import", "overrides", out)
			rouse(admin, "", "", "override", c.schedule, "bob", "--from", "+100d", "--to", "+1h")
			rouse(admin, "", `"user": "bob"`, "import", "overrides", out, "-o", "json")
			person := rouse(admin, "", "", "token", "create", "--user", c.onCall)
			if got := rouse(person, "", "", "oncall", c.schedule, "-o", "json"); !strings.HasPrefix(strings.Join(strings.Fields(got), ""), `{"users":["`+c.onCall+`"]`) {
				t.Errorf("on call is %s", got)
			}
			if c.service != "pagerduty" {
				return
			}
			key, err := os.ReadFile(filepath.Join(out, "raw", "keys", "Checkout"))
			testutil.Must(t, err)
			rouse(admin, string(key), "", "token", "create", "--source", "Checkout", "--stdin")
			id := strings.Fields(rouse(standin.IntegrationKey, "", "OPEN", "raise", "Checkout", "Cards are declined"))[0]
			rouse(person, "", "", "alert", "ack", id)
			rouse(person, "", "ACKNOWLEDGED", "alert", "show", id)
		})
	}
}

func TestAnImportThatCannotBeTrustedExits1(t *testing.T) {
	t.Parallel()
	const timeline = "/v2/schedules/s-web/timeline"
	account := standin.Opsgenie(time.Now())
	account.Broken["/v2/heartbeats"] = http.StatusServiceUnavailable
	account.Objects[timeline] = strings.ReplaceAll(account.Objects[timeline], "id-dee", "id-ann")
	server, out := httptest.NewServer(account), t.TempDir()
	defer server.Close()
	for _, c := range []struct {
		key, want string
		status    int
	}{
		{"", "OPSGENIE_API_KEY", 2},
		{"another-key", "refused the API key", 1},
		{standin.Key, "1 request failed; other people would be on call in 1 schedule", 1},
	} {
		printed, status := runImport(c.key, "opsgenie", "--out", out, "--api-url", server.URL)
		if status != c.status || !strings.Contains(printed, c.want) || strings.Contains(printed, standin.Key) {
			t.Errorf("exit status %d, want %d and %q:\n%s", status, c.status, c.want, printed)
		}
	}
}
