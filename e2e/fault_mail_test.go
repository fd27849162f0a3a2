package e2e

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/emersion/go-smtp"

	"rouse/shared/protocol"
)

// reopen listens again after server.Close, on the same port.
func (m *mailServer) reopen() error {
	listener, err := net.Listen("tcp", strings.TrimPrefix(m.url, "smtp://"))
	if err != nil {
		return err
	}
	server := smtp.NewServer(m.server.Backend)
	m.server = server
	go func() { _ = server.Serve(listener) }()
	return nil
}

func (s *fixture) awaitTimeline(id, text string) {
	s.t.Helper()
	await(s.t, "the timeline to say "+text, func() bool {
		return slices.ContainsFunc(s.alert(id).Timeline, func(e protocol.TimelineEntry) bool { return strings.Contains(e.Text, text) })
	})
}

func (s *fixture) tryRaise(summary string) (protocol.Alert, error) {
	return s.api.Raise(s.t.Context(), protocol.RaiseRequest{Source: s.expand("Ops-{id}"), Summary: summary})
}

// doctorOutput is what doctor prints, whatever its verdict.
func (s *fixture) doctorOutput() string {
	out, _ := s.try(s.on.AdminToken(), "", "doctor")
	return out
}

func TestFaultMailServerGetsEverythingWhenItIsBack(t *testing.T) {
	t.Parallel()
	b := ownBinary(t)
	s := newFixture(t, b)
	s.apply(twoStages)
	// This leaves the engine with a connection for the outage to cut.
	s.awaitTimeline(s.raise("before").ID, "Mailed backup")
	must(t, b.server.Close())

	var waiting []protocol.Alert
	for i := range 50 {
		raised, err := s.tryRaise(fmt.Sprintf("fire %02d", i))
		must(t, err)
		waiting = append(waiting, raised)
	}
	answered := s.raise("answered")
	s.run("alert", "ack", answered.ID)
	for _, a := range waiting {
		s.awaitTimeline(a.ID, "Could not mail backup")
	}
	s.wantText("doctor", s.doctorOutput(), "a notification is failing")

	must(t, b.reopen())
	for _, a := range waiting {
		for _, person := range []string{"duty", "backup"} {
			s.awaitTimeline(a.ID, "Mailed "+person)
			s.wantMails(person, a.Summary, 1)
		}
	}
	s.wantMails("duty", "answered", 0)
	s.wantText("doctor", s.doctorOutput(), "none is failing")
}
