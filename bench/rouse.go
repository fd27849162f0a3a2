//go:build linux

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"rouse/client"
	"rouse/shared/protocol"
)

// adminConns is how many calls set up a measurement, or read its outcome, at once.
const adminConns = 16

// rouse drives Rouse, set up with one alert source and one stage.
type rouse struct {
	binary string
	token  string
}

const rouseConfig = `kind: AlertEscalation
name: Page
address: %s
---
kind: AlertSource
name: bench
escalation: Page
`

const digestOff = "{kind: Settings, name: default, digest: off}\n"

func (*rouse) name() string      { return rouseName }
func (*rouse) readyPath() string { return "/healthz" }

func (own *rouse) command(s site) (*exec.Cmd, error) {
	cmd := exec.Command(own.binary, "serve",
		"--data", s.dataDir,
		"--listen", s.httpAddr,
		"--smtp", "smtp://"+s.smtpAddr,
		"--from", "rouse@example.com",
		"--fallback", "fallback@example.com",
	)
	cmd.Env = rouseEnviron()
	return cmd, nil
}

func (own *rouse) configure(ctx context.Context, s site) error {
	token, err := os.ReadFile(filepath.Join(s.dataDir, "admin.token"))
	if err != nil {
		return err
	}
	own.token = strings.TrimSpace(string(token))

	address := "oncall@example.com"
	if s.audience == manyAddresses {
		address = "${labels.to}"
	}
	_, err = own.define(ctx, s, fmt.Sprintf(rouseConfig, address))
	if err != nil || s.audience != onePersonSingly {
		return err
	}
	_, err = own.define(ctx, s, digestOff)
	if err != nil && strings.Contains(err.Error(), `unknown key "digest"`) {
		return nil // A version without digests mails each alert anyway.
	}
	return err
}

// apply runs `rouse apply` on a file or folder.
func (own *rouse) apply(ctx context.Context, s site, path string) (revised protocol.Revised, err error) {
	var complaints strings.Builder
	cmd := exec.CommandContext(ctx, own.binary, "apply", "-f", path, "-o", "json")
	cmd.Env = append(rouseEnviron(), "ROUSE_URL="+s.url(""), "ROUSE_TOKEN="+own.token)
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		return revised, fmt.Errorf("rouse apply: %w: %s", err, &complaints)
	}
	err = json.Unmarshal(out, &revised)
	return revised, err
}

// define applies definitions, and returns an administrator's client.
func (own *rouse) define(ctx context.Context, s site, definitions string) (*client.Client, error) {
	file := filepath.Join(s.workDir, "rouse.yaml")
	if err := os.WriteFile(file, []byte(definitions), 0o600); err != nil {
		return nil, err
	}
	if _, err := own.apply(ctx, s, file); err != nil {
		return nil, err
	}
	return client.New(s.url(""), own.token, client.WithTransport(&http.Transport{MaxIdleConnsPerHost: adminConns}))
}

func (own *rouse) request(ctx context.Context, s site, a alert) (*http.Request, error) {
	req, err := postJSON(ctx, s.url("/v1/alerts"), protocol.RaiseRequest{
		Source:   "bench",
		Key:      a.key,
		Summary:  a.summary,
		Severity: string(a.severity),
		Labels:   s.labels(a),
	})
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer "+own.token)
	return req, nil
}

// rouseEnviron returns the environment without its ROUSE_ variables, so that
// the settings of a real installation cannot leak into a measurement.
func rouseEnviron() []string {
	return slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "ROUSE_")
	})
}
