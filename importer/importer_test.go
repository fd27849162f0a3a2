package importer_test

import (
	"flag"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"rouse/importer"
	"rouse/importer/output"
	"rouse/importer/raw"
	"rouse/importer/standin"
	"rouse/infra/simulator"
	"rouse/infra/simulator/policytest"
	"rouse/shared/catalog"
)

var (
	update = flag.Bool("update", false, "rewrite the expected files in testdata")
	// fetched is a Wednesday with changes of the clocks in the 90 days after it.
	fetched = time.Date(2027, 2, 3, 10, 17, 23, 0, time.UTC)
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fetchInto(t testing.TB, service importer.Service, handler http.Handler, out output.Folder, now time.Time) (output.Report, error) {
	t.Helper()
	server := httptest.NewServer(handler)
	defer server.Close()
	service.API.URL = server.URL
	client, err := raw.NewClient(service.API, standin.Key, func(string, time.Duration) {})
	must(t, err)
	return service.Run(t.Context(), service.Fetching(client, out, now), out)
}

func fetch(t testing.TB, service importer.Service, handler http.Handler) (output.Report, output.Folder) {
	t.Helper()
	out := output.Folder(t.TempDir())
	report, err := fetchInto(t, service, handler, out, fetched)
	must(t, err)
	return report, out
}

func offline(t testing.TB, service importer.Service, from output.Folder) (output.Report, output.Folder) {
	t.Helper()
	reader, err := service.Saved(raw.Folder(from.Path(output.RawDir)))
	must(t, err)
	out := output.Folder(t.TempDir())
	report, err := service.Run(t.Context(), reader, out)
	must(t, err)
	return report, out
}

func filesIn(t testing.TB, dir string) (files []catalog.File) {
	t.Helper()
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		files = append(files, catalog.File{Name: filepath.ToSlash(path[len(dir)+1:]), Content: string(content)})
		return err
	}))
	return files
}

// forGit returns what an import wrote for people, as one text.
func forGit(t testing.TB, out output.Folder) string {
	var all strings.Builder
	for _, file := range filesIn(t, string(out)) {
		if !strings.HasPrefix(file.Name, "raw") && !strings.HasPrefix(file.Name, ".") {
			all.WriteString("-- " + file.Name + " --\n" + file.Content)
		}
	}
	return all.String()
}

// failedTests runs the imported Tests and any more, and says how they failed.
func failedTests(t testing.TB, out output.Folder, more ...catalog.File) (failures []string) {
	t.Helper()
	files := append(filesIn(t, out.Path(output.DefinitionsDir)), more...)
	s, err := simulator.New(t.Context(), files)
	must(t, err)
	tests, err := policytest.Read(files, s.Catalog)
	must(t, err)
	if len(tests) == 0 {
		t.Fatal("there are no Tests")
	}
	for _, test := range tests {
		for _, f := range test.Run(t.Context(), s).Failures {
			failures = append(failures, test.Name+": expected "+f.Expected+", got "+f.Got)
		}
	}
	return failures
}

func TestWholeAccounts(t *testing.T) {
	for name, account := range map[string]struct {
		service importer.Service
		server  *standin.Server
	}{
		"opsgenie": {importer.Opsgenie, standin.Opsgenie(fetched)}, "pagerduty": {importer.PagerDuty, standin.PagerDuty(fetched)},
	} {
		t.Run(name, func(t *testing.T) {
			account.server.PageSize = 2
			report, out := fetch(t, account.service, account.server)
			got, expected := forGit(t, out), filepath.Join("testdata", name+".txt")
			if *update {
				must(t, os.WriteFile(expected, []byte(got), 0o644))
			}
			want, err := os.ReadFile(expected)
			must(t, err)
			if diff := udiff.Unified(expected, "got", string(want), got); diff != "" || len(report.Faults()) > 0 {
				t.Fatalf("faults %v; if this is meant, run with -update\n%s", report.Faults(), diff)
			}
			behaviour, err := os.ReadFile(filepath.Join("testdata", name+".test.yaml"))
			must(t, err)
			if failures := failedTests(t, out, catalog.File{Name: "behaviour.yaml", Content: string(behaviour)}); len(failures) > 0 {
				t.Error(strings.Join(failures, "\n"))
			}
			if _, again := offline(t, account.service, out); forGit(t, again) != got {
				t.Error("the saved answers convert to something else")
			}
		})
	}
}

func TestKeysAreInNoFileForGit(t *testing.T) {
	server := standin.PagerDuty(fetched)
	server.Broken["/teams"] = http.StatusForbidden // Its answer repeats the API key.
	_, out := fetch(t, importer.PagerDuty, server)
	for _, file := range filesIn(t, string(out)) {
		private := strings.HasPrefix(file.Name, "raw/")
		if strings.Contains(file.Content, standin.Key) || !private && strings.Contains(file.Content, standin.IntegrationKey) {
			t.Errorf("%s has a key", file.Name)
		}
		if info, err := os.Stat(out.Path(file.Name)); err != nil || private && info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", file.Name, info.Mode(), err)
		}
	}
	for path, want := range map[string]string{"raw/keys/Checkout": standin.IntegrationKey + "\n", "raw/.gitignore": "\n*\n", ".gitignore": "\n/raw/\n"} {
		if got, err := os.ReadFile(out.Path(path)); !strings.HasSuffix(string(got), want) {
			t.Errorf("%s has %q: %v", path, got, err)
		}
	}
}

func TestWhatCannotBeTrustedIsAFault(t *testing.T) {
	const timeline = "/v2/schedules/s-db/timeline"
	edit := func(old, replacement string) func(*standin.Server) {
		return func(s *standin.Server) {
			s.Objects[timeline] = strings.Replace(s.Objects[timeline], old, replacement, 1)
		}
	}
	for name, c := range map[string]struct {
		spoil         func(*standin.Server)
		fault, report string
	}{
		"another person":   {edit("id-bob", "id-cy"), "other people would be on call in 1 schedule", "| cy | bob |"},
		"an escalation":    {edit(`"type": "user", "id": "id-bob"`, `"type": "escalation", "id": "e-db"`), "other people", "| escalation bob@example.com | bob |"},
		"one second":       {edit(`12:00:00Z"`, `11:59:59Z"`), "other people", "**Differs** for 1s"},
		"a short timeline": {edit(`"finalTimeline"`, `"endDate": "2027-03-01T00:00:00Z", "finalTimeline"`), "1 schedule could not be proved", "does not cover the 90 days"},
		"no final":         {edit("finalTimeline", "baseTimeline"), "1 schedule could not be proved", "has no final timeline"},
		"no timeline":      {func(s *standin.Server) { s.Broken[timeline] = http.StatusNotFound }, "1 schedule could not be proved", "**Not proved:**"},
		"not JSON":         {func(s *standin.Server) { s.Objects["/v2/teams/t-db"] = "<html>" }, "1 request failed", "GET /v2/teams/t-db: its answer cannot be understood"},
		"no right":         {func(s *standin.Server) { s.Broken["/v2/heartbeats"] = http.StatusForbidden }, "1 request failed", "GET /v2/heartbeats: 403"},
	} {
		t.Run(name, func(t *testing.T) {
			server := standin.Opsgenie(fetched)
			c.spoil(server)
			report, out := fetch(t, importer.Opsgenie, server)
			again, _ := offline(t, importer.Opsgenie, out)
			if !strings.Contains(strings.Join(report.Faults(), ";"), c.fault) || !slices.Equal(again.Faults(), report.Faults()) {
				t.Errorf("the faults are %q, and offline %q", report.Faults(), again.Faults())
			}
			if !strings.Contains(report.Markdown(), c.report) {
				t.Errorf("the report lacks %q:\n%s", c.report, report.Markdown())
			}
		})
	}
}

func TestTheTestsNoticeAChangedRotation(t *testing.T) {
	_, out := fetch(t, importer.PagerDuty, standin.PagerDuty(fetched))
	path := out.Path(output.DefinitionsDir, "Payments---billing.yaml")
	content, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, []byte(strings.Replace(string(content), "[bob, cy]", "[cy, bob]", 1)), 0o644))
	if failures := failedTests(t, out); len(failures) == 0 || !strings.HasPrefix(failures[0], "Weekends-on-call") {
		t.Errorf("the failures are %q", failures)
	}
	if _, err := fetchInto(t, importer.PagerDuty, standin.PagerDuty(fetched), out, fetched); err == nil || !strings.Contains(err.Error(), "would overwrite") {
		t.Errorf("importing over an edit gives %v", err)
	}
}

func TestEarlierAnswersAreNeverLost(t *testing.T) {
	_, out := fetch(t, importer.Opsgenie, standin.Opsgenie(fetched))
	before := forGit(t, out)
	if _, err := fetchInto(t, importer.Opsgenie, http.NotFoundHandler(), out, fetched.Add(time.Hour)); err == nil || !strings.Contains(err.Error(), "GET /v2/users") {
		t.Fatalf("a service that has gone gives %v", err)
	}
	if _, again := offline(t, importer.Opsgenie, out); forGit(t, again) != before || forGit(t, out) != before {
		t.Error("a failed import changed the folder")
	}
	_, err := fetchInto(t, importer.Opsgenie, standin.NewOpsgenie("ann"), out, fetched.Add(time.Hour))
	must(t, err)
	if _, err := importer.Opsgenie.Saved(raw.Folder(out.Path("raw-20270203-101723"))); err != nil {
		t.Error(err)
	}
	if _, err := importer.PagerDuty.Saved(raw.Folder(out.Path("raw"))); err == nil {
		t.Error("Opsgenie's answers were taken for PagerDuty's")
	}
}
