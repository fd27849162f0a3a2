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

// alertmanager drives Prometheus Alertmanager, set up to mail every alert on
// its own and at once.
type alertmanager struct {
	binary   string
	textMail bool
}

// The long resolve_timeout keeps alerts firing through a slow measurement, since
// nothing here resends them.
const alertmanagerConfig = `global:
  resolve_timeout: 1h
  smtp_smarthost: %s
  smtp_from: alertmanager@example.com
  smtp_require_tls: false
route:
  receiver: page
  group_by: ['...']
  group_wait: 0s
receivers:
  - name: page
    email_configs:
      - to: oncall@example.com
        headers:
          Subject: '{{ .CommonAnnotations.summary }}'
`

const alertmanagerTextMail = `        html: ''
        text: '{{ .CommonAnnotations.summary }}'
`

func (*alertmanager) name() string      { return alertmanagerName }
func (*alertmanager) readyPath() string { return "/-/ready" }

func (m *alertmanager) command(s site) (*exec.Cmd, error) {
	config := fmt.Sprintf(alertmanagerConfig, s.smtpAddr)
	if m.textMail {
		config += alertmanagerTextMail
	}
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
	return postJSON(ctx, s.url("/api/v2/alerts"), []map[string]map[string]string{{
		"labels":      {"alertname": "bench", "key": a.key},
		"annotations": {"summary": a.summary},
	}})
}
