package ses

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ses"
	"github.com/aws/aws-sdk-go-v2/service/ses/types"

	"rouse/infra/mimemessage"
	"rouse/shared/notify"
)

const (
	// sandboxQuota is how this version of the API shows the sandbox.
	sandboxQuota      = 200
	nearlyUsed        = 0.8
	identitiesPerCall = 100
)

// Examine implements notify.Mailer.
func (m *Mailer) Examine(ctx context.Context, recipients []string) []notify.Finding {
	quota, sandboxed := m.examineQuota(ctx)
	findings := []notify.Finding{m.examineSending(ctx), quota}
	if sandboxed {
		findings = append(findings, finding("SES sandbox", notify.Warning,
			"the account is in the sandbox in %s: only verified addresses get mail, one a second; request production access in the SES console", m.region()))
	}
	return append(findings, m.examineAddresses(ctx, recipients, sandboxed)...)
}

func (m *Mailer) examineSending(ctx context.Context) notify.Finding {
	const subject = "SES account"
	sending, err := m.client.GetAccountSendingEnabled(ctx, nil)
	switch {
	case err != nil:
		return finding(subject, notify.Failing, "%v", reply(err))
	case !sending.Enabled:
		return finding(subject, notify.Failing, "sending is paused in %s; the SES console says why", m.region())
	}
	return finding(subject, notify.OK, "sending is enabled in %s", m.region())
}

func (m *Mailer) examineQuota(ctx context.Context) (_ notify.Finding, sandboxed bool) {
	const subject = "SES quota"
	quota, err := m.client.GetSendQuota(ctx, nil)
	if err != nil {
		return finding(subject, notify.Failing, "%v", reply(err)), false
	}
	sent, allowed := quota.SentLast24Hours, quota.Max24HourSend
	if allowed < 0 {
		return finding(subject, notify.OK, "unlimited"), false
	}
	verdict, advice := notify.OK, ""
	switch {
	case sent >= allowed:
		verdict, advice = notify.Failing, "; nothing more is sent until it frees up or AWS raises it"
	case sent >= nearlyUsed*allowed:
		verdict, advice = notify.Warning, "; ask AWS to raise it"
	}
	return finding(subject, verdict, "%.0f of %.0f mails sent in 24 hours%s", sent, allowed, advice), allowed <= sandboxQuota
}

func (m *Mailer) examineAddresses(ctx context.Context, recipients []string, sandboxed bool) []notify.Finding {
	var problems []notify.Finding
	var needVerifying []string
	for _, recipient := range recipients {
		address, err := asciiAddress(recipient)
		if err != nil {
			problems = append(problems, finding("recipient", notify.Failing, "%v", err))
		} else if sandboxed && !strings.HasSuffix(address.Envelope, "@simulator.amazonses.com") {
			needVerifying = append(needVerifying, address.Envelope)
		}
	}
	verified, err := m.verified(ctx, append(needVerifying, m.from.Envelope))
	if err != nil {
		return append(problems, finding("sender", notify.Failing, "%v", reply(err)))
	}
	for _, address := range needVerifying {
		if !verified[address] {
			problems = append(problems, finding("recipient", notify.Failing,
				"%s would get no page, because the sandbox mails only verified addresses; verify it or its domain in SES in %s", address, m.region()))
		}
	}
	sender := finding("sender", notify.OK, "%s is verified", m.from.Envelope)
	if !verified[m.from.Envelope] {
		sender = finding("sender", notify.Failing, "%s is not verified; verify it or its domain in SES in %s", m.from.Envelope, m.region())
	}
	return append([]notify.Finding{sender}, problems...)
}

// verified reports which of the addresses some verified identity covers.
func (m *Mailer) verified(ctx context.Context, addresses []string) (map[string]bool, error) {
	covers := map[string][]string{}
	var identities []string
	for _, address := range addresses {
		for _, identity := range identitiesOf(address) {
			if covers[identity] == nil {
				identities = append(identities, identity)
			}
			covers[identity] = append(covers[identity], address)
		}
	}
	verified := map[string]bool{}
	for batch := range slices.Chunk(identities, identitiesPerCall) {
		out, err := m.client.GetIdentityVerificationAttributes(ctx, &ses.GetIdentityVerificationAttributesInput{Identities: batch})
		if err != nil {
			return nil, err
		}
		for identity, attributes := range out.VerificationAttributes {
			for _, address := range covers[identity] {
				verified[address] = verified[address] || attributes.VerificationStatus == types.VerificationStatusSuccess
			}
		}
	}
	return verified, nil
}

// identitiesOf lists what SES accepts for an address: itself, itself without a
// +label, its domain, and the domains above that.
func identitiesOf(address string) []string {
	identities := []string{address}
	domain := strings.ToLower(mimemessage.Domain(address))
	if mailbox, _, labelled := strings.Cut(address, "+"); labelled && mailbox != "" {
		identities = append(identities, mailbox+"@"+domain)
	}
	for ; strings.Contains(domain, "."); _, domain, _ = strings.Cut(domain, ".") {
		identities = append(identities, domain)
	}
	return identities
}

func (m *Mailer) region() string { return m.client.Options().Region }

func finding(subject string, verdict notify.Verdict, format string, args ...any) notify.Finding {
	return notify.Finding{Subject: subject, Verdict: verdict, Detail: fmt.Sprintf(format, args...)}
}
