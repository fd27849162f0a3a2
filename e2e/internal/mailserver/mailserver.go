// Package mailserver receives the mail of a deployment under test.
package mailserver

import (
	"net"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/emersion/go-smtp"
)

// A Mail is what one person received.
type Mail struct {
	To, Subject, Text, HTML string
}

// A Server is a real SMTP server that keeps what it is sent.
type Server struct {
	// Down makes it turn every mail away, for now.
	Down atomic.Bool
	// Gate, while it is locked, holds back the reply to each mail that is kept.
	Gate sync.RWMutex

	server       *smtp.Server
	address      string
	asksPassword bool

	mu     sync.Mutex
	mails  []Mail
	screen func(Mail) error
}

// Start starts a server on a free port of loopback.
func Start() (*Server, error) {
	m := &Server{}
	return m, m.listen("127.0.0.1:0")
}

// StartWithPassword starts a server that asks for a password, and refuses it while it is down.
func StartWithPassword() (*Server, error) {
	m := &Server{asksPassword: true}
	return m, m.listen("127.0.0.1:0")
}

func (m *Server) listen(address string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	server := smtp.NewServer(smtp.BackendFunc(m.newSession))
	server.AllowInsecureAuth = m.asksPassword
	m.server, m.address = server, listener.Addr().String()
	go func() { _ = server.Serve(listener) }()
	return nil
}

func (m *Server) newSession(*smtp.Conn) (smtp.Session, error) {
	if m.asksPassword {
		return passwordSession{&session{server: m}}, nil
	}
	return &session{server: m}, nil
}

// URL is the value for "rouse serve --smtp".
func (m *Server) URL() string { return "smtp://" + m.address }

// Close stops listening and cuts every connection.
func (m *Server) Close() error { return m.server.Close() }

// Reopen listens again after Close, on the same port.
func (m *Server) Reopen() error { return m.listen(m.address) }

// Screen has each mail shown to a function first. Its error is the server's reply, and that
// mail is not kept.
func (m *Server) Screen(screen func(Mail) error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.screen = screen
}

func (m *Server) keep(received Mail) error {
	m.mu.Lock()
	screen := m.screen
	m.mu.Unlock()
	if screen != nil {
		if err := screen(received); err != nil {
			return err
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.mails = append(m.mails, received)
	return nil
}

// Mails returns all that it has been sent, oldest first.
func (m *Server) Mails() ([]Mail, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.mails), nil
}
