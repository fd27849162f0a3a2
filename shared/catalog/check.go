package catalog

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"rouse/shared/catalog/spelling"
	"rouse/shared/catalog/yamldoc"
	"rouse/shared/expression"
	"rouse/shared/protocol"
)

// A Check is a test that a server's agent repeats. It has exactly one of the
// fields from Command to Logfile.
type Check struct {
	Name       string    `json:"name"`
	Command    string    `json:"command,omitempty"`
	Nagios     string    `json:"nagios,omitempty"`
	Process    string    `json:"process,omitempty"`
	Service    string    `json:"service,omitempty"`
	Socket     string    `json:"socket,omitempty"`
	HTTP       string    `json:"http,omitempty"`
	Logfile    string    `json:"logfile,omitempty"`
	Pattern    string    `json:"pattern,omitempty"`
	ClearAfter *Duration `json:"clearAfter,omitempty"`
	// Secrets maps environment variables to the names of secrets.
	Secrets  map[string]string `json:"secrets,omitempty"`
	Every    *Duration         `json:"every,omitempty"`
	Timeout  *Duration         `json:"timeout,omitempty"`
	Failures int               `json:"failures,omitempty"`
	Severity Severity          `json:"severity,omitempty"`
	Reaction string            `json:"reaction,omitempty"`
	Settle   *Duration         `json:"settle,omitempty"`
	Limit    Limit             `json:"limit,omitzero"`
	Address  expression.Text   `json:"address,omitzero"`
	Data     expression.Text   `json:"data,omitzero"`
	Message  expression.Text   `json:"message,omitzero"`
}

// Interval is the time between runs.
func (c *Check) Interval() time.Duration { return c.Every.or(30 * time.Second) }

// TimeLimit is the longest that one run may take.
func (c *Check) TimeLimit() time.Duration { return c.Timeout.or(10 * time.Second) }

// FailuresInARow is how many failed runs the agent sees before it reports.
func (c *Check) FailuresInARow() int {
	if c.Logfile != "" {
		return 1
	}
	return cmp.Or(c.Failures, 2)
}

// ClearTime is how long after its last match a logfile check passes again, or 0
// if it fails until its alert is resolved.
func (c *Check) ClearTime() time.Duration { return c.ClearAfter.or(0) }

// AlertSeverity is the severity of a failure.
func (c *Check) AlertSeverity() Severity { return cmp.Or(c.Severity, Critical) }

// SettleTime is how long the reaction has to take effect, from its end.
func (c *Check) SettleTime() time.Duration { return c.Settle.or(time.Minute) }

// ServerLimit is the rate limit of the reaction on this server.
func (c *Check) ServerLimit() Limit { return cmp.Or(c.Limit, Limit{Runs: 3, Per: time.Hour}) }

func checkNamed(checks []Check, name string) *Check {
	for i := range checks {
		if checks[i].Name == name {
			return &checks[i]
		}
	}
	return nil
}

const (
	maxChecks   = 1000
	maxFailures = 1000
)

// validateChecks checks a list of them, as far as that needs no server.
func validateChecks(f yamldoc.Field, checks []Check) {
	validateCount(f, len(checks), maxChecks)
	if f.Refused() {
		return
	}
	names := uniqueNames{}
	for i := range checks {
		check := &checks[i]
		at := f.Item(i, check.Name)
		validateName(at.At("name"), check.Name)
		names.add(at.At("name"), check.Name)
		check.validate(at)
	}
}

func (c *Check) validate(f yamldoc.Field) {
	c.validateStyle(f)
	atLeastASecond(f.At("every"), c.Every)
	atLeastASecond(f.At("timeout"), c.Timeout)
	if failures := f.At("failures"); failures.Given() && (c.Failures < 1 || c.Failures > maxFailures) {
		failures.Errorf("must be from 1 to %d", maxFailures)
	}
	oneOf(f.At("severity"), &c.Severity, severities...)
}

func (c *Check) textBytes() int {
	return len(c.Address.String()) + len(c.Data.String()) + len(c.Message.String())
}

// validateTexts renders the texts now, since all that they read but the time is
// known, so that no reaction is ever handed a value that came out wrong.
func (c *Check) validateTexts(f yamldoc.Field, s *Server) {
	if c.textBytes() == 0 {
		return
	}
	for _, label := range c.Address.Labels() {
		if _, ok := s.Labels[label]; !ok {
			hint := spelling.Hint(label, slices.Sorted(maps.Keys(s.Labels)))
			f.At("address").Errorf("needs the label %s, which this server lacks%s", yamldoc.Quote(label), hint)
			break
		}
	}
	alert, dataErr, messageErr := renderAlert(s, c, sampleTime)
	_, addressErr := c.Address.RenderName(alert)
	for key, err := range map[string]error{"address": addressErr, "data": dataErr, "message": messageErr} {
		if err != nil {
			f.At(key).Errorf("cannot be worked out: %v", err)
		}
	}
}

// reactionReferences are the references of a list of checks.
func reactionReferences(f yamldoc.Field, checks []Check) []reference {
	var references []reference
	for i := range checks {
		references = append(references, reference{
			from:    f.Item(i, checks[i].Name).At("reaction"),
			to:      Ref{KindProcess, checks[i].Reaction},
			errorOf: checkReactionError,
		})
	}
	return references
}

// FitsCheck reports whether a check may name the process as its reaction.
func (p *Process) FitsCheck() bool { return checkReactionError(p) == "" }

// checkReactionError says why a failed check could not start the process.
func checkReactionError(target Definition) string {
	process := target.(*Process)
	switch t := process.ReactionType; {
	case t == "":
		return "is not a reaction; give it reactionType: Check"
	case !t.servesChecks():
		return "is a " + string(t) + ", which only a promotion starts; name a reaction of type Check or Any"
	}
	return process.needsInput("a check")
}

// ForAgent returns what an agent needs to run the check, with the defaults filled in.
func (c *Check) ForAgent() protocol.Check {
	return protocol.Check{
		Name:     c.Name,
		Command:  c.Command,
		Nagios:   c.Nagios,
		Process:  c.Process,
		Service:  c.Service,
		Socket:   c.Socket,
		HTTP:     c.HTTP,
		Logfile:  c.Logfile,
		Pattern:  c.Pattern,
		Every:    protocol.InSeconds(c.Interval()),
		Timeout:  protocol.InSeconds(c.TimeLimit()),
		Failures: c.FailuresInARow(),
	}
}
