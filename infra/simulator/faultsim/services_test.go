package faultsim

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"rouse/shared/alert"
	"rouse/shared/dispatch"
	"rouse/shared/engine/links"
	"rouse/shared/notify"
)

const (
	// webhook goes with testdata/site.yaml.
	webhook  = "channel:Tickets"
	fallback = "fallback@example.com"
)

// A spell is what is wrong with a service for a while.
type spell string

const (
	isDown           spell = "is down"
	hangs            spell = "hangs"
	refusesEveryone  spell = "refuses everyone"
	defersOneAddress spell = "defers the duty address"
	asksForAPause    spell = "asks for a pause"
)

// A service is the mail relay or a channel. It is sound once the faults stop.
type service struct {
	*simulation
	name string
	// It takes one message each interval, the next at opensAt. saysWhen has it give Retry-After.
	interval time.Duration
	opensAt  time.Time
	saysWhen bool
	// handsOver says that it is SMTP, and so follows a notify.Handover.
	handsOver bool
	// failing is the probability of each kind of failure, outside a spell.
	failing    float64
	spell      spell
	spellUntil time.Time
	sends      []*send
}

func (sim *simulation) startServices() {
	for _, name := range []string{dispatch.Mail, "channel:Phone", "channel:Room", "channel:NightRoom", webhook} {
		sim.services = append(sim.services, &service{
			simulation: sim, name: name, interval: pick(sim.interleaver, 0, 200*time.Millisecond, time.Second, 3*time.Second),
			saysWhen: name != dispatch.Mail && sim.chance(0.5), handsOver: name == dispatch.Mail && sim.chance(0.7), failing: sim.some(0.15),
		})
	}
}

func (s *service) beginSpell() {
	s.spell = pick(s.interleaver, isDown, isDown, hangs, refusesEveryone, defersOneAddress, asksForAPause)
	s.spellUntil = s.now.Add(s.upTo(5 * time.Minute))
	s.logf("%s %s until %s", s.name, s.spell, s.spellUntil.Format(time.TimeOnly))
}

// suffers says whether a send meets with something, in a spell or by chance.
func (s *service) suffers(what spell) bool {
	return s.faults.active && (s.spell == what && s.now.Before(s.spellUntil) || what != refusesEveryone && what != asksForAPause && s.chance(s.failing))
}

// hang lasts at most as long as the real adapters wait.
func (s *service) hang(ctx context.Context, label string) {
	longest := 30 * time.Second
	if s.handsOver {
		longest = pick(s.interleaver, longest, 5*time.Minute)
	}
	s.wait(ctx, s.upTo(longest))
	s.networkDelay(ctx, label)
}

// answer returns nil if the service is ready to take a message.
func (s *service) answer(ctx context.Context, m *send, label string) error {
	if s.suffers(hangs) {
		s.hang(ctx, label)
		if ctx.Err() != nil || s.chance(0.5) {
			return cmp.Or(ctx.Err(), errTimeout)
		}
	}
	switch {
	case s.suffers(isDown):
		return errOutage
	case s.suffers(asksForAPause):
		return s.throttle(s.spellUntil)
	case s.faults.active && s.now.Before(s.opensAt):
		return s.throttle(s.opensAt)
	case m.address == "gone@example.com", s.suffers(refusesEveryone):
		return &notify.RefusedError{Reply: "550 no such user"}
	case (s.name != dispatch.Mail || m.address == "duty@example.com") && s.suffers(defersOneAddress):
		return &notify.DeferredError{Reply: "450 greylisted"}
	}
	s.opensAt = s.now.Add(s.interval)
	return nil
}

func (s *service) throttle(until time.Time) error {
	err := &notify.ThrottledError{Reply: "slow down"}
	if s.saysWhen {
		err.RetryAfter = until.Sub(s.now).Truncate(time.Second) + time.Second
	}
	return err
}

// take is the dialogue about a message that has reached the service.
func (s *service) take(ctx context.Context, m *send, handover notify.Handover, label string) error {
	err := s.answer(ctx, m, label)
	if err == nil && s.handsOver {
		err = handover.Begin()
	}
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	if s.broken.drops == nil || !s.broken.drops(m) {
		s.receive(m)
	}
	s.networkDelay(ctx, label)
	if s.suffers(hangs) {
		s.hang(ctx, label)
	}
	if s.chance(s.faults.timeout) {
		return errTimeout
	}
	return ctx.Err()
}

// deliver takes a message about an alert, or a digest, to its service.
func (proc *engineProcess) deliver(ctx context.Context, m *send, id string, handover notify.Handover) error {
	name, label := alert.Target{Address: m.address}.Service(), "send to "+m.address
	s := proc.services[slices.IndexFunc(proc.services, func(s *service) bool { return s.name == name })]
	if s.handsOver {
		handover.Prepare()
	}
	proc.networkDelay(ctx, label)
	if proc.down() {
		return errKilled
	}
	// The engine starts a goroutine for each attempt as it chooses it.
	m.by, m.chosen, m.arrived, m.ended, m.alerts = taskOf(ctx), proc.began(), proc.moment(), never, []string{id}
	m.outcomes = map[string]bool{id: m.event == notify.EventOutcome}
	if m.event == notify.EventDigest {
		proc.findMembers(m, id)
	}
	s.sends = append(s.sends, m)
	m.err = s.take(ctx, m, handover, label)
	m.ended = proc.moment()
	proc.observeOutcomes(m)
	proc.logf("%s, chosen at %s: %v", proc.describeSend(m), m.chosen.at.Format(clockFormat), cmp.Or[any](m.err, "taken"))
	if m.throttle() != nil && proc.broken.dropsRetryAfter {
		return &notify.ThrottledError{}
	}
	return m.err
}

// findMembers fills in the alerts of a digest. One whose record could not be stored is taken to hold
// all that waited for it.
func (sim *simulation) findMembers(m *send, digest string) {
	m.alerts = nil
	members, _ := links.DigestMembers(sim.ctx, sim.db(), digest)
	for _, member := range members {
		m.alerts, m.outcomes[member.Alert] = append(m.alerts, member.Alert), sim.alerts[member.Alert].outcomes[member.Delivery]
	}
	if len(members) > 0 {
		return
	}
	for _, id := range sim.order {
		if slot := sim.alerts[id].slotAt(m.address, m.chosen); slot != nil && slot.Class.IsPage() != m.resolves {
			m.alerts, m.outcomes[id] = append(m.alerts, id), sim.alerts[id].outcomes[slot.delivery]
		}
	}
}

var (
	linkPattern    = regexp.MustCompile(`https://\S+/a/[\w-]+`)
	outcomePattern = regexp.MustCompile(`\] (Repair failed|Silence ended|Now failing): `)
)

func (proc *engineProcess) Send(ctx context.Context, mail notify.Mail) error {
	defer proc.returned()
	m := &send{address: mail.To, event: notify.EventPage, resolves: strings.HasPrefix(mail.Subject, "[RESOLVED]") || strings.HasPrefix(mail.Subject, "[CLOSED]")}
	m.resolves = m.resolves || mail.Quiet || strings.HasPrefix(mail.Subject, "[ACKNOWLEDGED] Digest")
	switch {
	case mail.Digest != "":
		m.event, m.link = notify.EventDigest, linkPattern.FindString(mail.Text)
	case mail.Quiet:
		m.event = notify.EventAcknowledgement
	case m.resolves:
		m.event = notify.EventResolution
	case outcomePattern.MatchString(mail.Subject):
		m.event = notify.EventOutcome
	case strings.Contains(mail.Subject, "] Update: "):
		m.event = notify.EventUpdate
	}
	return proc.deliver(ctx, m, cmp.Or(mail.Digest, mail.Alert), mail.Handover)
}

func (proc *engineProcess) Post(ctx context.Context, to notify.Destination, post notify.Post) error {
	defer proc.returned()
	if proc.broken.postsToWebhook {
		to.Channel = strings.TrimPrefix(webhook, alert.ChannelPrefix)
	}
	id := post.ID
	if post.Alert != nil {
		id = post.Alert.ID
	}
	return proc.deliver(ctx, &send{address: alert.ChannelPrefix + to.Channel, event: post.Event, resolves: post.Resolves || post.Quiet, link: post.Link}, id, nil)
}

func (*engineProcess) Examine(context.Context, []string) []notify.Finding { return nil }

func (*engineProcess) Check(string) error { return nil }
