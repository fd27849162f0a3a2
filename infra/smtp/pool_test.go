package smtp

import (
	"context"
	"errors"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestMailOnAnOpenConnectionTakesTwoRoundTrips(t *testing.T) {
	r := &relay{}
	m := r.mailer(t, "smtp://127.0.0.1:PORT")
	must(t, send(t, m, "first@example.com"))
	before := len(r.rawInput())
	must(t, send(t, m, "duty@example.com"))
	heard := r.rawInput()[before:]
	if len(heard) != 2 || heard[0] != "MAIL FROM:<rouse@example.com>\r\nRCPT TO:<duty@example.com>\r\nDATA\r\n" {
		t.Errorf("the server heard %q", heard)
	}
}

func TestStaleConnectionIsReplaced(t *testing.T) {
	t.Run("the server hung up", func(t *testing.T) {
		r := &relay{}
		m := r.mailer(t, "smtp://127.0.0.1:PORT")
		expectAllSent(t, r, storm(t, m, 4, 1))
		r.hangUp()
		must(t, send(t, m, "duty@example.com"))
	})
	t.Run("it takes two mails a session", func(t *testing.T) {
		r := &relay{answer: func(s *session, verb, _ string) error {
			if verb == "MAIL" && s.taken == 2 {
				return reply(452, "too many messages in this session")
			}
			return nil
		}}
		expectAllSent(t, r, storm(t, r.mailer(t, "smtp://127.0.0.1:PORT"), 4, 10))
	})
}

func TestMessageThatMayHaveArrivedIsNotRepeated(t *testing.T) {
	r := &relay{answer: func(s *session, verb, _ string) error {
		if verb == "DATA" && s.taken == 1 {
			s.conn.Conn().Close()
		}
		return nil
	}}
	m := r.mailer(t, "smtp://127.0.0.1:PORT")
	must(t, send(t, m, "first@example.com"))
	expectOutage(t, send(t, m, "duty@example.com"), "sending the message: the server closed the connection")
	if r.accepted.Load() != 1 {
		t.Error("it connected again")
	}
}

func TestStormGetsThroughAFewConnections(t *testing.T) {
	t.Run("421 at the greeting", func(t *testing.T) {
		r := &relay{maxConnections: 2}
		expectAllSent(t, r, storm(t, r.mailer(t, "smtp://127.0.0.1:PORT"), 16, 20))
		if rejects := r.rejects.Load(); rejects == 0 || rejects > 50 {
			t.Errorf("%d connections were turned away, want a few", rejects)
		}
	})
	for verb, code := range map[string]int{"MAIL": 421, "RCPT": 432} {
		t.Run(strconv.Itoa(code)+" at "+verb, func(t *testing.T) {
			var allowed atomic.Pointer[session]
			r := &relay{answer: func(s *session, used, _ string) error {
				if used != verb {
					return nil
				}
				allowed.CompareAndSwap(nil, s)
				if allowed.Load() != s {
					return reply(code, "4.3.2 too many concurrent connections")
				}
				return nil
			}}
			expectAllSent(t, r, storm(t, r.mailer(t, "smtp://127.0.0.1:PORT"), 16, 20))
		})
	}
}

func TestConnectionLimitAfterTheMessageIsReported(t *testing.T) {
	r := &relay{answer: objectTo("DATA", reply(432, "4.3.2 Concurrent connections limit exceeded"))}
	expectFailure(t, send(t, r.pipedMailer(t), "duty@example.com"), throttled, "432")
	if r.accepted.Load() != 1 {
		t.Error("it connected again")
	}
}

func TestOutageReachesEverySenderAndEnds(t *testing.T) {
	var down atomic.Bool
	r := &relay{answer: func(*session, string, string) error {
		if down.Load() {
			return reply(421, "shutting down")
		}
		return nil
	}}
	m := r.mailer(t, "smtp://127.0.0.1:PORT")
	errs := storm(t, m, 16, 2)
	down.Store(true)
	for _, err := range storm(t, m, 16, 3) {
		expectOutage(t, err, "421 shutting down")
	}
	down.Store(false)
	expectAllSent(t, r, append(errs, storm(t, m, 16, 2)...))
}

func TestIdleConnectionsAreClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := &relay{}
		m := r.pipedMailer(t)
		must(t, send(t, m, "duty@example.com"))
		time.Sleep(idleTimeout - time.Second)
		must(t, send(t, m, "duty@example.com"))
		time.Sleep(idleTimeout - time.Second)
		r.expectConnections(t, 1, 1)
		time.Sleep(2 * time.Second)
		r.expectConnections(t, 0, 1)

		must(t, send(t, m, "duty@example.com"))
		must(t, m.Close())
		r.expectConnections(t, 0, 2)
		expectOutage(t, send(t, m, "duty@example.com"), "closed")
	})
}

func TestWaitForAConnectionEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := &relay{maxConnections: 1, answer: func(_ *session, verb, _ string) error {
			if verb == "DATA" {
				time.Sleep(5 * time.Second)
			}
			return nil
		}}
		m := r.pipedMailer(t)
		slow := make(chan error)
		go func() { slow <- send(t, m, "slow@example.com") }()
		synctest.Wait()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		expectOutage(t, m.Send(ctx, page("duty@example.com")), "waiting for one of the connections that it allows: timed out")
		expectFailure(t, send(t, m, "duty@example.com"), throttled, "greeting: 421 4.7.0 too many")
		must(t, <-slow)
		must(t, send(t, m, "duty@example.com"))
	})
}

func TestConnectionLimitIsForgotten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := &relay{answer: func(s *session, verb, _ string) error {
			if verb == "EHLO" && s.relay.accepted.Load() == 2 {
				return reply(421, "too many connections")
			}
			if verb == "DATA" {
				time.Sleep(time.Second)
			}
			return nil
		}}
		m := r.pipedMailer(t)
		must(t, send(t, m, "duty@example.com"))
		must(t, errors.Join(storm(t, m, 2, 2)...))
		r.expectConnections(t, 1, 2)
		must(t, errors.Join(storm(t, m, 2, 15)...))
		r.expectConnections(t, 2, 3)
	})
}

func BenchmarkSend(b *testing.B) {
	m := new(relay).mailer(b, "smtp://127.0.0.1:PORT")
	b.ResetTimer()
	must(b, errors.Join(storm(b, m, 16, b.N/16+1)...))
}

// storm returns the outcome of each mail.
func storm(t testing.TB, m *Mailer, senders, each int) []error {
	errs := make([]error, senders*each)
	var sending sync.WaitGroup
	for sender := range senders {
		sending.Go(func() {
			for i := sender * each; i < (sender+1)*each; i++ {
				errs[i] = send(t, m, "duty"+strconv.Itoa(i)+"@example.com")
			}
		})
	}
	sending.Wait()
	return errs
}

func expectAllSent(t *testing.T, r *relay, errs []error) {
	t.Helper()
	must(t, errors.Join(errs...))
	if got := len(r.received()); got != len(errs) {
		t.Errorf("%d mails arrived, want %d", got, len(errs))
	}
}

func (r *relay) expectConnections(t *testing.T, open, accepted int32) {
	t.Helper()
	synctest.Wait()
	if r.open.Load() != open || r.accepted.Load() != accepted {
		t.Errorf("%d of %d connections are open, want %d of %d", r.open.Load(), r.accepted.Load(), open, accepted)
	}
}

// pipedMailer reaches the relay without sockets, which would stop a fake clock.
func (r *relay) pipedMailer(t *testing.T) *Mailer {
	listener := make(pipes)
	r.serve(t, listener)
	m := newMailer(t, "smtp://localhost")
	m.server.connect = func(context.Context) (net.Conn, error) {
		near, far := net.Pipe()
		listener <- far
		return near, nil
	}
	return m
}

type pipes chan net.Conn

func (p pipes) Accept() (net.Conn, error) {
	if conn, ok := <-p; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (p pipes) Close() error {
	close(p)
	return nil
}

func (p pipes) Addr() net.Addr { return &net.TCPAddr{} }
