//go:build linux

package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"mime"
	"net"
	"net/mail"
	"strings"
	"time"
)

const throttled = "454 4.7.0 Throttling failure: Maximum sending rate exceeded"

// A sink is a plain SMTP server that hands each mail's subject to an inbox and
// discards the rest. While it is closed, connections to it are refused.
type sink struct {
	addr     string
	inbox    *inbox
	listener net.Listener
	hangUp   context.CancelFunc
	limiter  limiter
	// refuseData puts a refusal at the end of the data instead of at MAIL.
	refuseData bool
	// pipelining offers the extension of RFC 2920.
	pipelining bool
	// roundTrip is added to each exchange, as a network would add it.
	roundTrip time.Duration
}

func (s *sink) open() error {
	l, err := net.Listen("tcp", s.addr)
	if err != nil {
		return err
	}
	ctx, hangUp := context.WithCancel(context.Background())
	s.listener, s.hangUp = l, hangUp
	go s.accept(ctx, l)
	return nil
}

func (s *sink) close() {
	if s.listener != nil {
		s.listener.Close()
		s.hangUp()
	}
}

func (s *sink) accept(ctx context.Context, l net.Listener) {
	for {
		conn, err := l.Accept()
		switch {
		case err == nil:
			go s.serve(ctx, conn)
		case errors.Is(err, net.ErrClosed):
			return
		default:
			// Most likely out of file descriptors: let some sessions end.
			time.Sleep(10 * time.Millisecond)
		}
	}
}

func (s *sink) serve(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	defer stop()
	wire := &delayedConn{Conn: conn, oneWay: s.roundTrip / 2}
	r, w := bufio.NewReader(wire), bufio.NewWriter(wire)
	// After a failed write, the next read fails too.
	reply := func(text string) {
		_, _ = w.WriteString(text + "\r\n")
		// Commands that came together are answered together.
		if r.Buffered() == 0 {
			_ = w.Flush()
		}
	}
	reply("220 sink.example.com ESMTP")
	var begun bool // MAIL was accepted.
	for {
		line, err := r.ReadString('\n')
		if err != nil {
			return
		}
		verb, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		verb = strings.ToUpper(verb)
		if !begun && (verb == "RCPT" || verb == "DATA") {
			reply("503 5.5.1 Send MAIL first")
			continue
		}
		switch verb {
		case "EHLO":
			extensions := "250 8BITMIME"
			if s.pipelining {
				extensions = "250-PIPELINING\r\n" + extensions
			}
			reply("250-sink.example.com\r\n" + extensions)
		case "MAIL":
			refused := !s.refuseData && s.limiter.refuses(time.Now())
			begun = !refused
			if refused {
				reply(throttled)
			} else {
				reply("250 OK")
			}
		case "RSET":
			begun = false
			reply("250 OK")
		case "HELO", "RCPT", "NOOP":
			reply("250 OK")
		case "DATA":
			reply("354 Go ahead")
			header, err := readHeader(r)
			if err != nil {
				return
			}
			begun = false
			reply(s.take(ctx, header))
		case "QUIT":
			reply("221 Bye")
			return
		default:
			reply("502 Not implemented")
		}
	}
}

// take receives a whole message at its turn, and returns the reply. As with a real
// relay, the mail goes out even if its sender has not waited.
func (s *sink) take(ctx context.Context, header []byte) (reply string) {
	if s.refuseData && s.limiter.refuses(time.Now()) {
		return throttled
	}
	if wait := s.limiter.delay(time.Now()); wait > 0 {
		sleep(ctx, wait)
	}
	if ctx.Err() != nil {
		return "421 4.3.2 Shutting down"
	}
	s.inbox.deliver(subjectOf(header))
	return "250 OK"
}

// A delayedConn delays each write, and the first read after it, so that a
// message that takes several reads is delayed only once.
type delayedConn struct {
	net.Conn
	oneWay  time.Duration
	replied bool
}

func (c *delayedConn) Write(p []byte) (int, error) {
	time.Sleep(c.oneWay)
	c.replied = true
	return c.Conn.Write(p)
}

func (c *delayedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if c.replied {
		c.replied = false
		time.Sleep(c.oneWay)
	}
	return n, err
}

// readHeader consumes a message up to its final dot and returns its header.
func readHeader(r *bufio.Reader) ([]byte, error) {
	var header []byte
	inHeader, lineStart := true, true
	for {
		chunk, err := r.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
		if lineStart && string(chunk) == ".\r\n" {
			return header, nil
		}
		if inHeader {
			header = append(header, chunk...)
			inHeader = !lineStart || string(chunk) != "\r\n"
		}
		lineStart = err == nil
	}
}

// subjectOf returns a header's unfolded and decoded Subject, or "".
func subjectOf(header []byte) string {
	msg, err := mail.ReadMessage(bytes.NewReader(header))
	if err != nil {
		return ""
	}
	subject := msg.Header.Get("Subject")
	if decoded, err := new(mime.WordDecoder).DecodeHeader(subject); err == nil {
		return decoded
	}
	return subject
}
