package emulator

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"rouse/client"
	"rouse/shared/protocol"
)

// A Storm raises many alerts on a stack whose SES throttles. Each person has a source with
// one stage, so the only executions are those that send.
type Storm struct {
	*Stack
	Admin *client.Client
}

// Address is where the person with a number is paged.
func Address(person int) string { return fmt.Sprintf("person%d@example.com", person) }

// StartStorm deploys a stack for so many people, who are numbered from zero.
func StartStorm(t T, people int) Storm {
	t.Helper()
	s := Start(t, Options{})
	s.ThrottleMail()
	admin, err := client.New(s.URL, s.Token())
	must(t, err)
	var definitions strings.Builder
	for person := range people {
		fmt.Fprintf(&definitions, "---\n{kind: AlertSource, name: Source%[1]d, escalation: Stage%[1]d}\n", person)
		fmt.Fprintf(&definitions, "---\n{kind: AlertEscalation, name: Stage%d, address: %s}\n", person, Address(person))
	}
	_, err = admin.Apply(t.Context(), protocol.ApplyRequest{Files: []protocol.File{{Name: "storm.yaml", Content: definitions.String()}}})
	must(t, err)
	return Storm{s, admin}
}

// Raise raises so many alerts, for the people from first to last in turn, and returns their ids.
func (s Storm) Raise(alerts int, severity string, first, last int) []string {
	s.t.Helper()
	ids := make([]string, alerts)
	group, ctx := errgroup.WithContext(s.t.Context())
	group.SetLimit(2 * instances)
	for i := range alerts {
		group.Go(func() error {
			source := fmt.Sprint("Source", first+i%(last-first+1))
			raised, err := s.Admin.Raise(ctx, protocol.RaiseRequest{Source: source, Summary: fmt.Sprintf("Storm %s %d", severity, i), Severity: severity})
			ids[i] = raised.ID
			return err
		})
	}
	must(s.t, group.Wait())
	return ids
}

// AwaitExecutions returns once no machine has an execution running.
func (s *Stack) AwaitExecutions() {
	s.t.Helper()
	Await(s.t, "the executions to end", func() bool {
		all := append(s.Executions(Escalation), s.Executions(Delivery)...)
		return !slices.ContainsFunc(all, func(e Execution) bool { return e.Status == "RUNNING" })
	})
}
