//go:build aws

package aws

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"rouse/e2e/emulator"
	"rouse/shared/protocol"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/program"
	"rouse/e2e/internal/testutil"
)

func TestTeamMovesToAWSAndBack(t *testing.T) {
	t.Parallel()
	b := deploy.StartBinary(t)
	f := fixture.New(t, b)
	f.Apply(fixture.ThreeStages)
	id := f.Raise("disk full").ID
	f.AwaitMail("duty", "disk full")
	// Enough for a scan of several pages.
	for i := range 150 {
		_, err := f.API.SetSecret(t.Context(), fmt.Sprint("secret", i), "value")
		testutil.Must(t, err)
	}
	there, back := filepath.Join(f.Dir, "there"), filepath.Join(f.Dir, "back")
	f.Run("backup", there, "--data", b.DataDir)

	aws := deploy.StartStack(t)
	onTable := func(verb, file string) (string, error) {
		env := append(aws.Environment("Operator"), "AWS_CONFIG_FILE="+os.DevNull, "AWS_SHARED_CREDENTIALS_FILE="+os.DevNull)
		said, err := program.Command(program.Path, env, verb, file, "--table", aws.Template.Outputs()["TableName"]).CombinedOutput()
		return string(said), err
	}
	works := func(verb, file string) {
		t.Helper()
		said, err := onTable(verb, file)
		if err != nil {
			t.Fatalf("%s: %v: %s", verb, err, said)
		}
	}
	works("restore", there)
	said, _ := onTable("restore", there)
	testutil.WantText(t, "a second restore", said, "put to use")
	f.MoveTo(aws)
	// The sweep takes over an alert once it is a minute overdue.
	f.AwaitMail("manager", "disk full")
	session, err := f.API.OpenSession(t.Context(), protocol.OpenRequest{Name: "left behind"})
	testutil.Must(t, err)
	f.Apply("{kind: Settings, name: default, minResend: 1s, sessionLease: 1s}")
	works("backup", back)
	if slices.ContainsFunc(aws.Calls(), func(c emulator.Call) bool { return c.Action == "dynamodb:Scan" && c.Caller != "Operator" }) {
		t.Error("a function scanned the table")
	}

	f.MoveTo(deploy.RestoreBinary(t, back))
	f.AwaitMail("manager", "disk full")
	f.Run("alert", "ack", id)
	f.WantText("the definitions", f.Run("get", "settings", "-o", "yaml"), "sessionLease: 1s")
	if secrets := testutil.Decode[protocol.Page[protocol.Secret]](t, f.Run("secret", "list", "-o", "json")).Items; len(secrets) != 150 {
		t.Errorf("%d of 150 secrets came back", len(secrets))
	}
	f.WantText("the sessions", f.Run("session", "list"), session.ID)
}
