//go:build aws

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"rouse/e2e/emulator"
	"rouse/shared/protocol"
)

func TestTeamMovesToAWSAndBack(t *testing.T) {
	t.Parallel()
	b := ownBinary(t)
	s := newFixture(t, b)
	s.apply(threeStages)
	id := s.raise("disk full").ID
	s.awaitMail("duty", "disk full")
	// Enough for a scan of several pages.
	for i := range 150 {
		_, err := s.api.SetSecret(t.Context(), fmt.Sprint("secret", i), "value")
		must(t, err)
	}
	there, back := filepath.Join(s.dir, "there"), filepath.Join(s.dir, "back")
	s.run("backup", there, "--data", b.dataDir)

	aws := startStack(t)
	onTable := func(verb, file string) (string, error) {
		env := append(aws.Environment("Operator"), "AWS_CONFIG_FILE="+os.DevNull, "AWS_SHARED_CREDENTIALS_FILE="+os.DevNull)
		said, err := command(rouse, env, verb, file, "--table", aws.Template.Outputs()["TableName"]).CombinedOutput()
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
	wantText(t, "a second restore", said, "put to use")
	s.moveTo(aws)
	// The sweep takes over an alert once it is a minute overdue.
	s.awaitMail("manager", "disk full")
	session, err := s.api.OpenSession(t.Context(), protocol.OpenRequest{Name: "left behind"})
	must(t, err)
	s.apply("{kind: Settings, name: default, minResend: 1s, sessionLease: 1s}")
	works("backup", back)
	if slices.ContainsFunc(aws.Calls(), func(c emulator.Call) bool { return c.Action == "dynamodb:Scan" && c.Caller != "Operator" }) {
		t.Error("a function scanned the table")
	}

	s.moveTo(restoredBinary(t, back))
	s.awaitMail("manager", "disk full")
	s.run("alert", "ack", id)
	s.wantText("the definitions", s.run("get", "settings", "-o", "yaml"), "sessionLease: 1s")
	if secrets := decode[protocol.Page[protocol.Secret]](t, s.run("secret", "list", "-o", "json")).Items; len(secrets) != 150 {
		t.Errorf("%d of 150 secrets came back", len(secrets))
	}
	s.wantText("the sessions", s.run("session", "list"), session.ID)
}
