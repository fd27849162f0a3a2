package simulator

import (
	"fmt"
	"slices"
	"time"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/engine/silences"
	"rouse/shared/protocol"
	"rouse/shared/replay"
	"rouse/shared/times"
)

// answer does to an alert what someone really did. Their privileges are not checked again.
func (p *replayer) answer(id string, event protocol.PastEvent) (err error) {
	caller := p.admin
	caller.Subject = access.User(event.By)
	switch alerts := p.engine.Alerts; event.What {
	case protocol.PastAcknowledged:
		_, err = alerts.Acknowledge(p.ctx, caller, id)
	case protocol.PastUnacknowledged:
		_, err = alerts.Unacknowledge(p.ctx, caller, id)
	case protocol.PastSnoozed:
		_, err = alerts.Snooze(p.ctx, caller, id, event.For.Duration())
	case protocol.PastEscalated:
		_, err = alerts.Escalate(p.ctx, caller, id)
	case protocol.PastAssigned:
		if _, err = alerts.Assign(p.ctx, caller, id, event.To); err != nil {
			p.unassigned++
		}
	case protocol.PastReplied:
		// Only a process that waits needs it. The acknowledgement is an event of its own, and
		// the script has any alert that the reply's process raised.
		err = p.update(func(t *records.Tx) error {
			return lifecycle.ChangeAlert(t, lifecycle.AlertKey(id), func(a *alert.Alert, _ alert.World, now time.Time) (changed bool) {
				if a.Question.Awaited {
					changed, _ = a.Reply(event.To, event.By, now)
				}
				return changed
			})
		})
	}
	if isRefusal(err) {
		return nil
	}
	return err
}

// answerGroup does what was done to a real group to whatever pages for its members here, once to each.
func (p *replayer) answerGroup(step *replay.Step) error {
	var ids []string
	seen := map[string]bool{}
	for _, member := range p.members[step.Alert.ID] {
		if member.realGroup != step.Alert.ID {
			continue
		}
		id, err := p.idOf(member)
		if err != nil {
			return err
		}
		here, err := p.loadAlert(id)
		if err != nil {
			return err
		}
		if here == nil || here.State == alert.Resolved {
			continue
		}
		if here.Group.In {
			id = here.Group.ID
		}
		if !seen[id] {
			seen[id], ids = true, append(ids, id)
		}
	}
	for _, id := range ids {
		if err := p.answer(id, step.PastEvent); err != nil {
			return err
		}
	}
	return nil
}

// silence adds one. It goes around the use case, which allows only so many at a time.
func (p *replayer) silence(step *replay.Step) error {
	silence := *step.Silence
	if step.Alert != nil {
		a := p.stored[step.Alert.ID]
		if a == nil || a.id == "" {
			return nil
		}
		silence.Alert = a.id
	}
	p.silences++
	silence.ID = fmt.Sprintf("%s-%d", silence.ID, p.silences)
	return p.update(func(t *records.Tx) error {
		return silences.Change(t, func(record *silences.Record) error {
			record.Silences = append(slices.DeleteFunc(record.Silences, func(s alert.Silence) bool { return s.To.Before(t.Now) }), silence)
			record.ReviewAt(times.Later(silence.From, t.Now))
			return nil
		})
	})
}
