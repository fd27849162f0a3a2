package e2e

import (
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net"
	netmail "net/mail"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/emersion/go-smtp"
)

// A mailServer is a real SMTP server that keeps what it is sent.
type mailServer struct {
	server *smtp.Server
	url    string
	// down makes it turn every mail away, for now.
	down atomic.Bool
	// gate, while it is locked, holds back the reply to each mail that is kept.
	gate sync.RWMutex

	mu    sync.Mutex
	mails []mail
}

func startMailServer() (*mailServer, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	m := &mailServer{url: "smtp://" + listener.Addr().String()}
	m.server = smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) {
		return &mailSession{server: m}, nil
	}))
	go func() { _ = m.server.Serve(listener) }()
	return m, nil
}

func (m *mailServer) Mails() ([]mail, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.mails), nil
}

type mailSession struct {
	server *mailServer
	to     []string
}

func (s *mailSession) Mail(string, *smtp.MailOptions) error {
	if s.server.down.Load() {
		return &smtp.SMTPError{Code: 451, Message: "down for maintenance"}
	}
	return nil
}

func (s *mailSession) Rcpt(to string, _ *smtp.RcptOptions) error {
	s.to = append(s.to, to)
	return nil
}

func (s *mailSession) Data(r io.Reader) error {
	received, err := parseMail(r)
	if err != nil {
		return err
	}
	// A mail to several people matches no test's address.
	received.To = strings.Join(s.to, ",")
	s.server.mu.Lock()
	s.server.mails = append(s.server.mails, received)
	s.server.mu.Unlock()

	s.server.gate.RLock()
	defer s.server.gate.RUnlock()
	return nil
}

func (s *mailSession) Reset()        { s.to = nil }
func (s *mailSession) Logout() error { return nil }

func parseMail(r io.Reader) (parsed mail, err error) {
	message, err := netmail.ReadMessage(r)
	if err != nil {
		return parsed, err
	}
	parsed.Subject, err = new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	if err != nil {
		return parsed, err
	}
	_, parameters, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	if err != nil {
		return parsed, err
	}
	parts := multipart.NewReader(message.Body, parameters["boundary"])
	for {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return parsed, nil
		} else if err != nil {
			return parsed, err
		}
		content, err := io.ReadAll(part)
		if err != nil {
			return parsed, err
		}
		if strings.HasPrefix(part.Header.Get("Content-Type"), "text/html") {
			parsed.HTML = string(content)
		} else {
			parsed.Text = string(content)
		}
	}
}
