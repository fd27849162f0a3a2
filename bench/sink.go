//go:build linux

package main

import (
	"bufio"
	"bytes"
	"errors"
	"mime"
	"net"
	"net/mail"
	"strings"
	"time"
)

// A sink is a plain SMTP server that hands each mail's subject to an inbox and
// discards the rest. While it is closed, connections to it are refused.
type sink struct {
	addr     string
	inbox    *inbox
	listener net.Listener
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
	s.listener = l
	go s.accept(l)
	return nil
}

func (s *sink) close() {
	if s.listener != nil {
		s.listener.Close()
	}
}

func (s *sink) accept(l net.Listener) {
	for {
		conn, err := l.Accept()
		switch {
		case err == nil:
			go s.serve(conn)
		case errors.Is(err, net.ErrClosed):
			return
		default:
			// Most likely out of file descriptors: let some sessions end.
			time.Sleep(10 * time.Millisecond)
		}
	}
}

func (s *sink) serve(conn net.Conn) {
	defer conn.Close()
	conn = &delayedConn{Conn: conn, oneWay: s.roundTrip / 2}
	r, w := bufio.NewReader(conn), bufio.NewWriter(conn)
	// After a failed write, the next read fails too.
	reply := func(text string) {
		_, _ = w.WriteString(text + "\r\n")
		// Commands that came together are answered together.
		if r.Buffered() == 0 {
			_ = w.Flush()
		}
	}
	reply("220 sink.example.com ESMTP")
	for {
		line, err := r.ReadString('\n')
		if err != nil {
			return
		}
		verb, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch strings.ToUpper(verb) {
		case "EHLO":
			extensions := "250 8BITMIME"
			if s.pipelining {
				extensions = "250-PIPELINING\r\n" + extensions
			}
			reply("250-sink.example.com\r\n" + extensions)
		case "HELO", "MAIL", "RCPT", "RSET", "NOOP":
			reply("250 OK")
		case "DATA":
			reply("354 Go ahead")
			header, err := readHeader(r)
			if err != nil {
				return
			}
			s.inbox.deliver(subjectOf(header))
			reply("250 OK")
		case "QUIT":
			reply("221 Bye")
			return
		default:
			reply("502 Not implemented")
		}
	}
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
