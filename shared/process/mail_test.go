package process_test

import (
	"strings"
	"testing"

	"rouse/shared/process"
)

func TestWhoGetsAnEmail(t *testing.T) {
	for _, c := range []struct{ rule, to, want, problem string }{
		{"each address gets its own mail", `[bob@example.com, "${Who}"]`, "bob@example.com ann@example.com", ""},
		{"an address gets only one", `[ANN@example.com, "${Who}"]`, "ANN@example.com", ""},
		{"an empty address is skipped", `["${Nobody}", "${Who}"]`, "ann@example.com", ""},
		{"it aborts if all are empty", `["${Nobody}"]`, "", "its to is empty"},
		{"or if one is not an address", `[bob@example.com, "${Who} ${Who}"]`, "", "its to is wrong"},
	} {
		a := beginWith(t, "email: {subject: Hello, to: "+c.to+"}")
		var addresses []string
		for _, recipient := range a.Mail.Recipients {
			addresses = append(addresses, recipient.To)
		}
		if problem, _, _ := strings.Cut(a.Flaw, ":"); strings.Join(addresses, " ") != c.want || problem != c.problem {
			t.Errorf("%s: got %q and %q", c.rule, addresses, a.Flaw)
		}
	}
}

func TestHowAnEmailEnds(t *testing.T) {
	accepted := (*process.Recipient).Taken
	refused := func(r *process.Recipient) { r.Refused("550 unknown") }
	outage := func(r *process.Recipient) { r.Failed("no route", false) }
	for _, c := range []struct {
		rule     string
		ann, bob func(*process.Recipient)
		want     process.State
		output   string
	}{
		{"it completes when all are accepted", accepted, accepted, process.Completed, "Mailed ann@example.com\nMailed bob@example.com\n"},
		{"or at least one", refused, accepted, process.Completed, "Could not mail ann@example.com: 550 unknown\nMailed bob@example.com\n"},
		{"it aborts if every recipient is refused", refused, refused, process.Aborted, "Could not mail ann@example.com: 550 unknown\nCould not mail bob@example.com: 550 unknown\n"},
		{"an outage is retried", accepted, outage, process.Active, ""},
	} {
		a := beginWith(t, "email: {subject: Hello, to: [ann@example.com, bob@example.com]}")
		a.Activate(origin)
		c.ann(&a.Mail.Recipients[0])
		c.bob(&a.Mail.Recipients[1])
		if !a.HasPending() {
			a.End(a.Mail.Ending(), origin)
		}
		if a.State != c.want || a.Ending.Output != c.output {
			t.Errorf("%s: got %s, %q", c.rule, a.State, a.Ending.Output)
		}
	}
}
