//go:build linux

package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
)

// alertmanager drives Prometheus Alertmanager. Its mail is one line of text,
// which it sends faster than its stock HTML.
type alertmanager struct {
	binary string
}

// groupInterval is as long as Rouse gathers a digest.
const groupInterval = "20s"

// The long resolve_timeout keeps alerts firing through a slow measurement, since
// nothing here resends them.
const alertmanagerConfig = `global:
  resolve_timeout: 1h
  smtp_smarthost: %s
  smtp_from: alertmanager@example.com
  smtp_require_tls: false
route:
  receiver: page
  group_by: ['%s']
  group_wait: 0s
  group_interval: %s
receivers:
  - name: page
    email_configs:
      - to: '%s'
        headers:
          Subject: '%s'
        html: ''
        text: '%[5]s'
`

func (*alertmanager) name() string      { return alertmanagerName }
func (*alertmanager) readyPath() string { return "/-/ready" }

func (m *alertmanager) command(s site) (*exec.Cmd, error) {
	// The interval also limits how long a send is tried, so it keeps its default
	// where no group grows.
	groupBy, interval, to, line := "...", "5m", "oncall@example.com", "{{ .CommonAnnotations.summary }}"
	switch s.audience {
	case manyAddresses:
		to = "{{ .CommonLabels.to }}"
	case onePersonGathered:
		groupBy, interval, line = "alertname", groupInterval, "{{ len .Alerts.Firing }} alerts are firing"
	case onePersonSingly:
	}
	config := fmt.Sprintf(alertmanagerConfig, s.smtpAddr, groupBy, interval, to, line)
	file := filepath.Join(s.workDir, "alertmanager.yml")
	if err := os.WriteFile(file, []byte(config), 0o600); err != nil {
		return nil, err
	}
	return exec.Command(m.binary,
		"--config.file="+file,
		"--storage.path="+s.dataDir,
		"--web.listen-address="+s.httpAddr,
		"--cluster.listen-address=",
	), nil
}

func (*alertmanager) configure(context.Context, site) error { return nil }

func (*alertmanager) request(ctx context.Context, s site, a alert) (*http.Request, error) {
	labels := s.labels(a)
	labels["alertname"], labels["key"], labels["severity"] = "bench", a.key, string(a.severity)
	return postJSON(ctx, s.url("/api/v2/alerts"), []map[string]map[string]string{{
		"labels":      labels,
		"annotations": {"summary": a.summary},
	}})
}
