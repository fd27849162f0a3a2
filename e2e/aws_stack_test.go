//go:build aws

package e2e

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"rouse/e2e/emulator"
)

// With the tag aws, the scenarios share an emulated stack.
func init() {
	deployShared = deployStack
	// Agents sync three times in a lease, so this spares them a wait of 30 s.
	quickSettings += "sessionLease: 15s\n"
}

// A stack is the deployment that template.yaml makes.
type stack struct {
	*emulator.Stack
	url, secret string
	// program is nil if the stack ends with a test.
	program *emulator.Program
}

func deployStack(string) (deployment, error) {
	if err := selectTests("scenario_*_test.go", "aws_*_test.go"); err != nil {
		return nil, err
	}
	var s *stack
	program := emulator.NewProgram(context.Background())
	started := program.Do(func(t emulator.T) { s = startStack(t) })
	if !started {
		return nil, program.Close()
	}
	s.program = program
	return s, nil
}

// selectTests runs only the tests of some files, unless -run says otherwise.
func selectTests(patterns ...string) error {
	declaration := regexp.MustCompile(`(?m)^func (Test\w+)\(`)
	var names []string
	for _, pattern := range patterns {
		files, err := filepath.Glob(pattern)
		if len(files) == 0 {
			return errors.Join(fmt.Errorf("no file matches %s", pattern), err)
		}
		for _, file := range files {
			source, err := os.ReadFile(file)
			if err != nil {
				return err
			}
			for _, match := range declaration.FindAllSubmatch(source, -1) {
				names = append(names, string(match[1]))
			}
		}
	}
	return flag.Set("test.run", "^("+strings.Join(names, "|")+")$")
}

// startStack does what a user does: deploy, and then rouse bootstrap.
func startStack(t emulator.T) *stack {
	t.Helper()
	s := &stack{Stack: emulator.Start(t, emulator.Options{})}
	s.PlaySchedule(time.Second)
	token, said, err := s.bootstrap("--stack", s.Template.StackName)
	if err != nil {
		t.Fatalf("rouse bootstrap: %v: %s", err, said)
	}
	s.url, s.secret = s.Stack.URL, strings.TrimSpace(token)
	return s
}

func (s *stack) bootstrap(flags ...string) (stdout, stderr string, err error) {
	env := append(s.Environment("Operator"), "AWS_CONFIG_FILE="+os.DevNull, "AWS_SHARED_CREDENTIALS_FILE="+os.DevNull)
	cmd := command(rouse, env, append([]string{"bootstrap"}, flags...)...)
	var said strings.Builder
	cmd.Stderr = &said
	printed, err := cmd.Output()
	return string(printed), said.String(), err
}

func (s *stack) URL() string        { return s.url }
func (s *stack) AdminToken() string { return s.secret }
func (s *stack) Close() error       { return s.program.Close() }

func (s *stack) Mails() (mails []mail, _ error) {
	for _, m := range s.Mail() {
		mails = append(mails, mail{To: m.To, Subject: m.Subject, Text: m.Text, HTML: m.HTML})
	}
	return mails, nil
}

func TestBootstrapPrintsTheTokenAlone(t *testing.T) {
	t.Parallel()
	s := shared.(*stack)
	works := func(token string) {
		t.Helper()
		_, err := runCLI(s.URL(), token, "", "token", "list")
		must(t, err)
	}

	printed, said, err := s.bootstrap("--stack", s.Template.StackName)
	must(t, err)
	token := strings.TrimSuffix(printed, "\n")
	if strings.ContainsAny(token, " \n") || strings.Contains(said, token) {
		t.Errorf("it printed %q and said %q", printed, said)
	}
	wantText(t, "the next step", said, "rouse login "+s.URL())
	works(token)

	printed, _, err = s.bootstrap("--stack", s.Template.StackName, "-o", "json")
	must(t, err)
	access := decode[map[string]string](t, printed)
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
		printed, said, err := s.bootstrap(strings.Fields(flags)...)
		if exitStatus(err) != want.status || printed != "" || !strings.Contains(said, want.cause) {
			t.Errorf("%s ended with %v, printed %q and said %q", flags, err, printed, said)
		}
	}
}
