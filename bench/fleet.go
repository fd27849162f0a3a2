//go:build linux

package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"rouse/agent"
	"rouse/client"
	"rouse/shared/protocol"
)

// The reaction says that it has started by writing its server's name to a pipe.
// Its limit lets every failure have one.
const fleetShared = `kind: AlertSource
name: Checks
type: check
escalation: Page
---
kind: ProcessDefinition
name: Restart
reactionType: Check
script: echo "$SourceObject" > "$Data"
limit: %d/10m
`

const fleetServer = `---
kind: ProcessServer
name: %s
checks: [{name: app, http: "%s/%[1]s", every: %[3]s, reaction: Restart, data: %[4]q}]
`

// A fleet is many real agents in this process, and the services that they check.
type fleet struct {
	hosts    []*host
	byName   map[string]*host
	services *httptest.Server
	pipe     *os.File
	running  errgroup.Group
}

func newFleet(dir string, size int) (*fleet, error) {
	pipe := filepath.Join(dir, "reactions")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		return nil, err
	}
	f := &fleet{byName: map[string]*host{}}
	var err error
	// Open for writing too, so that it does not end with the first script.
	if f.pipe, err = os.OpenFile(pipe, os.O_RDWR, 0); err != nil {
		return nil, err
	}
	for i := range size {
		h := &host{name: fmt.Sprintf("web%04d", i)}
		f.hosts, f.byName[h.name] = append(f.hosts, h), h
	}
	f.services = httptest.NewServer(http.HandlerFunc(f.answerCheck))
	go f.watchReactions()
	return f, nil
}

func (f *fleet) definitions(opt options) string {
	var all strings.Builder
	fmt.Fprintf(&all, fleetShared, opt.FailuresN)
	for _, h := range f.hosts {
		fmt.Fprintf(&all, fleetServer, h.name, f.services.URL, opt.Every, f.pipe.Name())
	}
	return all.String()
}

// start gives each host a token and runs its agent until ctx ends.
func (f *fleet) start(ctx context.Context, s site, admin *client.Client) error {
	for _, h := range f.hosts {
		token, err := admin.CreateToken(ctx, protocol.Subject{Server: h.name})
		if err != nil {
			return err
		}
		engine, err := client.New(s.url(""), token.Secret, client.WithTransport(h))
		if err != nil {
			return err
		}
		config := agent.Config{Client: engine, Server: h.name, DataDir: filepath.Join(s.workDir, h.name), Log: slog.New(slog.DiscardHandler)}
		f.running.Go(func() error { return agent.Run(ctx, config) })
	}
	return nil
}

// close waits for the agents, whose context must have ended.
func (f *fleet) close() error {
	err := f.running.Wait()
	f.services.Close()
	return errors.Join(err, f.pipe.Close())
}

func (f *fleet) answerCheck(w http.ResponseWriter, r *http.Request) {
	if h := f.byName[strings.TrimPrefix(r.URL.Path, "/")]; h == nil || h.state().broken {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
}

// watchReactions repairs each service when its reaction starts.
func (f *fleet) watchReactions() {
	for lines := bufio.NewScanner(f.pipe); lines.Scan(); {
		if h := f.byName[lines.Text()]; h != nil {
			h.update(func(s *hostState) { s.broken, s.reactedAt, s.reactions = false, time.Now(), s.reactions+1 })
		}
	}
}
