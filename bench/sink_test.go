//go:build linux

package main

import (
	"net"
	"net/smtp"
	"net/textproto"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestSinkCountsMarkersInSubjects(t *testing.T) {
	addrs, err := freeAddrs(16900, 1)
	if err != nil {
		t.Fatal(err)
	}
	s := &sink{addr: addrs[0], inbox: newInbox()}
	send := func(msg string) error {
		return smtp.SendMail(s.addr, nil, "a@example.com", []string{"b@example.com"}, []byte(msg))
	}
	if send("Subject: pb1x\n\n") == nil {
		t.Fatal("a closed sink took mail")
	}
	if err := s.open(); err != nil {
		t.Fatal(err)
	}
	defer s.close()

	for _, tt := range []struct {
		name, msg          string
		id                 int
		mailed, duplicates int
	}{
		{"plain", "Subject: pb1x\n\nbody\n", 1, 1, 0},
		{"again", "Subject: Re: pb1x\n\nbody\n", 1, 1, 1},
		{"folded", "Subject: alert\n pb2x\n\n", 2, 1, 0},
		{"encoded", "Subject: =?utf-8?q?=C3=A9_pb?=\n =?utf-8?b?M3g=?=\n\n", 3, 1, 0},
		{"twice in one subject", "Subject: pb4x pb4x\n\n", 4, 1, 0},
		{"body only", "Subject: alert\n\nSubject: pb5x\n", 5, 0, 0},
		{"dots and long lines", "Subject: pb6x\n\n.\n" + strings.Repeat("a", 4096) + ".\nend\n", 6, 1, 0},
	} {
		if err := send(tt.msg); err != nil {
			t.Fatalf("%s: %v", tt.name, err)
		}
		if got := s.inbox.tally([]int{tt.id}); got.mailed != tt.mailed || got.duplicates != tt.duplicates {
			t.Errorf("%s: got %+v, want %d mailed and %d duplicates", tt.name, got, tt.mailed, tt.duplicates)
		}
	}
}

func TestSinkKeepsToItsLimit(t *testing.T) {
	const mail = "Subject: pb1x\r\n\r\n."
	type exchange struct {
		lines string
		codes []int
	}
	begin := exchange{"MAIL FROM:<a@example.com>\r\nRCPT TO:<b@example.com>\r\nDATA", []int{250, 250, 354}}
	taken := exchange{mail, []int{250}}
	for _, tt := range []struct {
		name               string
		mode               limitMode
		refuseData         bool
		second             []exchange
		messages, refusals int
		lastAfter          time.Duration
	}{
		{"no limit", unlimited, false, []exchange{begin, taken}, 2, 0, 0},
		{"refused at MAIL", refusing, false, []exchange{{begin.lines, []int{454, 503, 503}}}, 1, 1, 0},
		{"refused after the data", refusing, true, []exchange{begin, {mail, []int{454}}}, 1, 1, 0},
		{"delayed", delaying, false, []exchange{begin, {"Subject: pb2x\r\n\r\n.", []int{250}}}, 2, 0, time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := &sink{inbox: newInbox(), limiter: limiter{mode: tt.mode, interval: time.Second, burst: 1}, refuseData: tt.refuseData}
			near, far := net.Pipe()
			go s.serve(t.Context(), far)
			wire, began := textproto.NewConn(near), time.Now()
			if _, _, err := wire.ReadResponse(220); err != nil {
				t.Fatal(err)
			}
			for _, e := range append([]exchange{begin, taken}, tt.second...) {
				if err := wire.PrintfLine("%s", e.lines); err != nil {
					t.Fatal(err)
				}
				for _, code := range e.codes {
					if _, _, err := wire.ReadResponse(code); err != nil {
						t.Fatalf("%s: want %d, got %v", tt.name, code, err)
					}
				}
			}
			got := s.inbox.counted()
			if got.messages != tt.messages || s.limiter.refusals() != tt.refusals || got.grown.Sub(began) != tt.lastAfter {
				t.Errorf("%s: got %+v and %d refusals", tt.name, got, s.limiter.refusals())
			}
		})
	}
}

func TestSinkTakesOneRoundTripForEachExchange(t *testing.T) {
	const roundTrip = 4 * time.Millisecond
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		go (&sink{inbox: newInbox(), pipelining: true, roundTrip: roundTrip}).serve(t.Context(), far)
		wire := textproto.NewConn(near)
		if _, _, err := wire.ReadResponse(220); err != nil {
			t.Fatal(err)
		}
		for _, tt := range []struct {
			lines string
			codes []int
			says  string
		}{
			{"EHLO example.com", []int{250}, "PIPELINING"},
			{"MAIL FROM:<a@example.com>\r\nRCPT TO:<b@example.com>\r\nDATA", []int{250, 250, 354}, "Go ahead"},
			{"Subject: long\r\n\r\n" + strings.Repeat("text\r\n", 5000) + ".", []int{250}, "OK"},
			{"QUIT", []int{221}, "Bye"},
		} {
			began, replies := time.Now(), ""
			if err := wire.PrintfLine("%s", tt.lines); err != nil {
				t.Fatal(err)
			}
			for _, code := range tt.codes {
				_, reply, err := wire.ReadResponse(code)
				if err != nil {
					t.Fatal(err)
				}
				replies += reply
			}
			if took := time.Since(began); took != roundTrip || !strings.Contains(replies, tt.says) {
				t.Errorf("%.20q: got %q after %v, want %q after %v", tt.lines, replies, took, tt.says, roundTrip)
			}
		}
	})
}
