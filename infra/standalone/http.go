package standalone

import (
	"container/list"
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"rouse/shared/api"
)

// What a client is allowed. The times count from the start of a request, but for
// idleTime.
const (
	headerTime  = 10 * time.Second
	requestTime = time.Minute
	answerTime  = 2 * time.Minute
	idleTime    = 2 * time.Minute

	maxHeaderBytes = 32 << 10
	maxConnections = 10_000
)

func (s *Server) serve(listener net.Listener) {
	// The default gatherer has the metrics of Go and of the process.
	handler := s.withConsole(api.New(s.engine, s.config.Log, s.counters.registry, prometheus.DefaultGatherer))
	if s.inbox != nil {
		mux := http.NewServeMux()
		mux.Handle("/inbox/", s.inbox)
		mux.Handle("/", handler)
		handler = mux
	}
	server := newHTTPServer(s.counters.countRequests(api.Admit(handler)), s.config.Log)
	server.RegisterOnShutdown(s.engine.Sessions.Drain)
	if s.cert != nil {
		listener = tls.NewListener(listener, &tls.Config{GetCertificate: s.cert.get})
	}
	go func() { s.failed <- server.Serve(listener) }()
	s.stops = append(s.stops, func() error {
		ctx, cancel := context.WithTimeout(context.Background(), drainTime)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			return server.Close()
		}
		return nil
	})
}

func newHTTPServer(handler http.Handler, log *slog.Logger) *http.Server {
	return &http.Server{
		Handler: handler, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: headerTime, ReadTimeout: requestTime, WriteTimeout: answerTime, IdleTimeout: idleTime,
		MaxHeaderBytes: maxHeaderBytes, ConnState: newCrowd(connectionLimit()).note,
	}
}

// A crowd bounds the connections by closing the one that has stood still longest.
// Turning new ones away instead would let slow clients keep alerts out.
type crowd struct {
	limit int

	mu     sync.Mutex
	order  list.List
	places map[net.Conn]*list.Element
}

func newCrowd(limit int) *crowd { return &crowd{limit: limit, places: map[net.Conn]*list.Element{}} }

func (c *crowd) note(conn net.Conn, state http.ConnState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch place := c.places[conn]; {
	case state == http.StateNew:
		c.places[conn] = c.order.PushBack(conn)
	case place == nil:
	case state == http.StateClosed:
		c.forget(place)
	default:
		c.order.MoveToBack(place)
	}
	if c.order.Len() > c.limit {
		// Closing TLS writes to the client, which may not be reading.
		go c.forget(c.order.Front()).Close()
	}
}

func (c *crowd) forget(place *list.Element) net.Conn {
	conn, _ := c.order.Remove(place).(net.Conn)
	delete(c.places, conn)
	return conn
}
