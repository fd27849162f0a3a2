//go:build aws

package deploy

import (
	"context"
	"os"
	"strings"
	"time"

	"rouse/e2e/emulator"
	"rouse/e2e/internal/mailserver"
	"rouse/e2e/internal/program"
)

// With the tag aws, the shared deployment is an emulated stack.
func init() {
	launchShared = launchSharedStack
	// Agents sync three times in a lease, so this spares them a wait of 30 s.
	quickSettings += "sessionLease: 15s\n"
}

// A Stack is the deployment that template.yaml makes.
type Stack struct {
	*emulator.Stack
	// ClientURL is where clients reach it. A test may put a proxy there.
	ClientURL string

	secret string
}

func launchSharedStack() (started Deployment, stop func() error, err error) {
	owner := emulator.NewProgram(context.Background())
	ok := owner.Do(func(t emulator.T) { started = StartStack(t) })
	if !ok {
		return nil, nil, owner.Close()
	}
	return started, owner.Close, nil
}

// StartStack does what a user does: deploy, and then rouse bootstrap.
func StartStack(t emulator.T) *Stack {
	t.Helper()
	s := &Stack{Stack: emulator.Start(t, emulator.Options{})}
	s.PlaySchedule(time.Second)
	token, said, err := s.Bootstrap("--stack", s.Template.StackName)
	if err != nil {
		t.Fatalf("rouse bootstrap: %v: %s", err, said)
	}
	s.ClientURL, s.secret = s.Stack.URL, strings.TrimSpace(token)
	return s
}

// Bootstrap runs "rouse bootstrap" with an operator's credentials.
func (s *Stack) Bootstrap(flags ...string) (stdout, stderr string, err error) {
	env := append(s.Environment("Operator"), "AWS_CONFIG_FILE="+os.DevNull, "AWS_SHARED_CREDENTIALS_FILE="+os.DevNull)
	cmd := program.Command(program.Path, env, append([]string{"bootstrap"}, flags...)...)
	var said strings.Builder
	cmd.Stderr = &said
	printed, err := cmd.Output()
	return string(printed), said.String(), err
}

// URL implements Deployment.
func (s *Stack) URL() string { return s.ClientURL }

// AdminToken implements Deployment.
func (s *Stack) AdminToken() string { return s.secret }

// Mails implements Deployment.
func (s *Stack) Mails() (mails []mailserver.Mail, _ error) {
	for _, m := range s.Mail() {
		mails = append(mails, mailserver.Mail{To: m.To, Subject: m.Subject, Text: m.Text, HTML: m.HTML})
	}
	return mails, nil
}
