package smtp

import (
	"context"
	"errors"
	"fmt"

	"rouse/infra/mimemessage"
	"rouse/shared/notify"
)

// maxExamined keeps the server from mistaking Examine for address harvesting.
const maxExamined = 20

// Examine implements notify.Mailer. A relay that takes a recipient may still
// find later that it cannot deliver.
func (m *Mailer) Examine(ctx context.Context, recipients []string) []notify.Finding {
	server := m.examineServer(ctx)
	findings := []notify.Finding{server}
	if server.Verdict == notify.Failing {
		return findings
	}
	asked := recipients[:min(len(recipients), maxExamined)]
	for _, recipient := range asked {
		findings = append(findings, m.examineRecipient(ctx, recipient))
	}
	if len(asked) < len(recipients) {
		findings = append(findings, notify.Finding{
			Subject: "other recipients", Verdict: notify.OK,
			Detail: fmt.Sprintf("not examined: the mail server was asked about the first %d of %d", len(asked), len(recipients)),
		})
	}
	return findings
}

func (m *Mailer) examineServer(ctx context.Context) notify.Finding {
	encrypted := false
	err := m.withConn(ctx, func(c *conn) error {
		_, encrypted = c.client.TLSConnectionState()
		from, err := c.mailFrom(m.sender, false)
		if err != nil {
			return err
		}
		return c.exchange(from, reset)
	})
	finding := notify.Finding{Subject: "mail server", Verdict: notify.OK}
	finding.Detail = m.server.address + " takes mail from " + m.sender
	if m.server.user != "" {
		finding.Detail += ", signed in as " + m.server.user
	}
	switch {
	case err != nil:
		finding.Verdict, finding.Detail = notify.Failing, err.Error()
	case encrypted:
		finding.Detail += ", over TLS"
	case !m.server.loopback:
		finding.Verdict = notify.Warning
		finding.Detail += ", unencrypted, so others on the network can read the links that acknowledge; remove tls=off if it has TLS"
	}
	return finding
}

func (m *Mailer) examineRecipient(ctx context.Context, address string) notify.Finding {
	finding := notify.Finding{Subject: "mail to " + address, Verdict: notify.Failing}
	recipient, err := mimemessage.Envelope(address)
	if err == nil {
		err = m.withConn(ctx, func(c *conn) error { return c.begin(m.sender, recipient, reset) })
	}
	switch _, refused := errors.AsType[*notify.RefusedError](err); {
	case err == nil:
		finding.Verdict, finding.Detail = notify.OK, "the mail server takes this recipient"
	case refused:
		finding.Detail = "refused: " + err.Error() + "; correct the address"
	case replyCode(err)/100 == 4:
		finding.Verdict, finding.Detail = notify.Warning, err.Error()+"; a page would wait until the server takes it"
	default:
		finding.Detail = err.Error()
	}
	return finding
}
