//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"os/exec"
)

const (
	rouseName        = "Rouse"
	alertmanagerName = "Alertmanager"
)

// A target describes how to drive one product. Measurements run one at a time,
// so a target may keep state from configure for use in request.
type target interface {
	name() string
	// command returns the server's command line. It is called again, with the
	// same site, for a restart.
	command(s site) (*exec.Cmd, error)
	// readyPath answers GET with 200 once the server is ready.
	readyPath() string
	// configure runs once, after the first start, and never after a restart.
	configure(ctx context.Context, s site) error
	// request returns the request that raises a.
	request(ctx context.Context, s site, a alert) (*http.Request, error)
}

// A site is where one instance of a target lives.
type site struct {
	workDir  string // configuration files and the log
	dataDir  string // the target's own state; starts empty
	httpAddr string
	smtpAddr string
	audience audience
}

// An audience is whom a target is set up to page, and how.
type audience int

const (
	onePersonSingly   audience = iota // One address gets a mail for each alert.
	onePersonGathered                 // One address gets as few mails as the product makes of them.
	manyAddresses                     // Each alert names its own address.
)

func (s site) url(path string) string { return "http://" + s.httpAddr + path }

// An alert is identified by its key; its summary must reach the mail's subject.
type alert struct {
	key      string
	summary  string
	severity severity
}

type severity string

const (
	critical severity = "critical"
	info     severity = "info"
)

// labels returns what an alert needs to reach the site's audience.
func (s site) labels(a alert) map[string]string {
	labels := map[string]string{}
	if s.audience == manyAddresses {
		labels["to"] = a.key + "@example.com"
	}
	return labels
}

func postJSON(ctx context.Context, url string, body any) (*http.Request, error) {
	data, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	return req, nil
}
