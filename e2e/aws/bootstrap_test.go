//go:build aws

package aws

import (
	"strings"
	"testing"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/program"
	"rouse/e2e/internal/testutil"
)

func TestBootstrapPrintsTheTokenAlone(t *testing.T) {
	t.Parallel()
	s := deploy.Shared(t).(*deploy.Stack)
	works := func(token string) {
		t.Helper()
		_, err := program.Run(s.URL(), token, "", "token", "list")
		testutil.Must(t, err)
	}

	printed, said, err := s.Bootstrap("--stack", s.Template.StackName)
	testutil.Must(t, err)
	token := strings.TrimSuffix(printed, "\n")
	if strings.ContainsAny(token, " \n") || strings.Contains(said, token) {
		t.Errorf("it printed %q and said %q", printed, said)
	}
	testutil.WantText(t, "the next step", said, "rouse login "+s.URL())
	works(token)

	printed, _, err = s.Bootstrap("--stack", s.Template.StackName, "-o", "json")
	testutil.Must(t, err)
	access := testutil.Decode[map[string]string](t, printed)
	if access["url"] != s.URL() {
		t.Errorf("the URL is %q, want %s", access["url"], s.URL())
	}
	works(access["token"])
	works(token)

	for flags, want := range map[string]struct {
		status int
		cause  string
	}{
		"--stack=other":       {1, "stack other in us-east-1"},
		"--table=missing":     {1, "table missing"},
		"--stack=":            {2, "--stack is empty"},
		"--stack=a --table=b": {2, "table"},
	} {
		printed, said, err := s.Bootstrap(strings.Fields(flags)...)
		if program.ExitStatus(err) != want.status || printed != "" || !strings.Contains(said, want.cause) {
			t.Errorf("%s ended with %v, printed %q and said %q", flags, err, printed, said)
		}
	}
}
