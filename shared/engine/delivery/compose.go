package delivery

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"rouse/shared/alert"
	"rouse/shared/dispatch"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/links"
	"rouse/shared/engine/outbox"
	"rouse/shared/engine/records"
	"rouse/shared/notify"
)

// A message is a mail or a post that is ready to go.
type message struct {
	// send is nil if there is nothing to send.
	send  func(context.Context, notify.Handover) error
	parts []part
	// stale are the notifications that turned out to be withdrawn.
	stale []dispatch.Notification
}

// compose reads each record just before the send, so that an acknowledgement stops it. A
// digest goes without those that cannot be read, so there may be both a message and an error.
func (svc *Service) compose(ctx context.Context, notifications []dispatch.Notification) (message, error) {
	if len(notifications) == 1 {
		return svc.composeSingle(svc.db.Begin(ctx), notifications[0])
	}
	entries, stale, readErr := svc.readDigest(ctx, notifications)
	var m message
	var err error
	switch len(entries) {
	case 0:
	case 1:
		m, err = svc.composeSingle(svc.db.Begin(ctx), entries[0].Notification)
	default:
		m, err = svc.composeDigest(ctx, entries)
	}
	m.stale = append(m.stale, stale...)
	return m, cmp.Or(err, readErr)
}

func (svc *Service) composeSingle(t *records.Tx, n dispatch.Notification) (message, error) {
	o, err := loadOwner(t, n)
	switch {
	case err != nil:
		return message{}, err
	case !o.isPending(n):
		return message{stale: []dispatch.Notification{n}}, nil
	case o.notice != nil:
		return svc.composeShiftNotice(t, n, o.notice)
	case o.activity != nil:
		mail := notify.Plain(o.activity.Mail.Recipients[n.Recipient].To, o.activity.Mail.Subject, o.activity.Mail.Body)
		mail.ID = n.Owner + "." + strconv.Itoa(n.Recipient)
		return message{send: svc.mailing(mail), parts: []part{activityPart(n.ID)}}, nil
	}
	a, to := o.alert, o.alert.Outgoing(n.Recipient)
	if svc.BlankMails && to.Service() == dispatch.Mail {
		return svc.composeBlank(t, a, to)
	}
	notice, err := links.Describe(t, withOutputSoFar(t, a), links.URL(svc.db, a.ID, to.Secret))
	if err != nil {
		return message{}, err
	}
	if to.Delivery.Purpose == alert.Update {
		notice.MakeUpdate(to.Told)
	}
	p := &alertPart{a.ID, to, alert.Receipt{Members: notice.MemberCount, NotesSent: to.NotesSent}}
	switch {
	case to.IsPhone():
		return svc.composePhone(t, notice, a, p)
	case outbox.IsSlack(t, to.Target):
		p.receipt.Shown = a.Face()
		return svc.composeSlack(t, notice, a, p)
	case to.Delivery.Purpose == alert.Refresh:
		return failing(&notify.RefusedError{Reply: "the channel no longer leads to Slack"}, p), nil
	}
	if channel, isChannel := to.Channel(); isChannel {
		post := notify.ComposePost(notice, a, to)
		post.Done = to.Delivery.Done
		return svc.posting(t, channel, post, []part{p})
	}
	mail, err := notify.Compose(notice, a, to)
	if err != nil {
		return message{}, err
	}
	p.receipt.Mail = mail.ID
	return message{send: svc.mailing(mail), parts: []part{p}}, nil
}

// composeBlank leaves on the alert what a real mail would.
func (svc *Service) composeBlank(t *records.Tx, a *alert.Alert, to alert.Recipient) (message, error) {
	_, members, err := lifecycle.GroupMembers(t, a)
	if err != nil {
		return message{}, err
	}
	p := &alertPart{a.ID, to, alert.Receipt{Members: members, Mail: a.ID, NotesSent: to.NotesSent}}
	return message{send: svc.mailing(notify.Mail{To: to.Address, Alert: a.ID}), parts: []part{p}}, nil
}

// failing returns a message whose send fails for a reason that is known beforehand.
func failing(reason error, parts ...part) message {
	return message{send: func(context.Context, notify.Handover) error { return reason }, parts: parts}
}

func (svc *Service) mailing(mail notify.Mail) func(context.Context, notify.Handover) error {
	return func(ctx context.Context, handover notify.Handover) error {
		mail.Handover = handover
		return svc.mailer.Send(ctx, mail)
	}
}

// A digestEntry is a notification that is still due, with what a digest needs of its alert.
type digestEntry struct {
	dispatch.Notification
	part    *alertPart
	line    string
	takenBy string
	problem problem
	// repeat is how many earlier entries have its problem.
	repeat int
}

// A problem is what alerts have in common if a digest's reader would take them to be alike.
type problem struct {
	class           dispatch.Class
	source, summary string
	// outcome is the title of the outcome that is told, or empty for a page.
	outcome string
}

// sortDigest puts the worst first. Within a severity the problems take turns, so that a rare
// one is listed before the second alert of a storm.
func sortDigest(entries []digestEntry) {
	seen := map[problem]int{}
	for i := range entries {
		entries[i].repeat = seen[entries[i].problem]
		seen[entries[i].problem]++
	}
	slices.SortStableFunc(entries, func(a, b digestEntry) int {
		return cmp.Or(cmp.Compare(a.Class, b.Class), cmp.Compare(a.problem.outcome, b.problem.outcome), cmp.Compare(a.repeat, b.repeat))
	})
}

func (svc *Service) readDigest(ctx context.Context, notifications []dispatch.Notification) (entries []digestEntry, stale []dispatch.Notification, err error) {
	read, failures := make([]digestEntry, len(notifications)), make([]error, len(notifications))
	err = records.EachIndex(ctx, len(notifications), func(ctx context.Context, i int) error {
		read[i], failures[i] = readEntry(svc.db.Begin(ctx), notifications[i])
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	entries = read[:0]
	for i, entry := range read {
		switch {
		case failures[i] != nil:
			err = failures[i]
		case entry.part == nil:
			stale = append(stale, notifications[i])
		// A page that has become a resolution, or the reverse, belongs in another digest.
		case entry.Class.IsPage() == notifications[i].Class.IsPage() && entry.part.to.Delivery.Purpose != alert.Refresh:
			entries = append(entries, entry)
		}
	}
	// A message that is tried again has the classes of now, which may be of both kinds.
	if slices.ContainsFunc(entries, func(e digestEntry) bool { return e.Class.IsPage() }) {
		entries = slices.DeleteFunc(entries, func(e digestEntry) bool { return !e.Class.IsPage() })
	}
	sortDigest(entries)
	return entries, stale, err
}

func readEntry(t *records.Tx, n dispatch.Notification) (digestEntry, error) {
	o, err := loadOwner(t, n)
	if err != nil || !o.isPending(n) {
		return digestEntry{}, err
	}
	a, members := o.alert, 0
	if a.State != alert.Resolved {
		_, members, err = lifecycle.GroupMembers(t, a)
	}
	current, to, outcome, takenBy := o.place(n).Notification, a.Outgoing(n.Recipient), "", ""
	switch to.Delivery.Purpose {
	case alert.OutcomeNotice:
		outcome = a.Outcome.Title
	case alert.Acknowledgement:
		takenBy = a.AcknowledgedBy
	}
	return digestEntry{
		Notification: current, part: &alertPart{a.ID, to, alert.Receipt{Members: members}}, takenBy: takenBy,
		line: notify.DigestLine(a, members), problem: problem{current.Class, a.Source, a.Summary, outcome},
	}, err
}

func (svc *Service) composeDigest(ctx context.Context, entries []digestEntry) (message, error) {
	to := entries[0].part.to
	digest, done := notify.Digest{Resolves: !entries[0].Class.IsPage()}, slices.Clone(to.Delivery.Done)
	members, parts := make([]links.Member, len(entries)), make([]part, len(entries))
	for i, entry := range entries {
		delivery := entry.part.to.Delivery
		members[i], parts[i] = links.Member{Alert: entry.Owner, Recipient: entry.Recipient, Delivery: delivery.ID}, entry.part
		digest.Alerts = append(digest.Alerts, notify.DigestedAlert{Severity: entry.Class.Severity(), Line: entry.line, Outcome: entry.problem.outcome, TakenBy: entry.takenBy})
		done = slices.DeleteFunc(done, func(target string) bool { return !slices.Contains(delivery.Done, target) })
	}
	digest.ID = links.DigestID(members)
	link, err := links.SaveDigest(ctx, svc.db, digest.ID, members, digest.Resolves)
	if err != nil {
		// On a full disk the news matters more than its link.
		svc.db.Log.Warn("a digest is sent with a link to the console, since its own cannot be stored", "error", err)
		link = svc.db.PublicURL + "/alerts"
	}
	digest.Link = link
	channel, isChannel := to.Channel()
	for _, entry := range entries {
		receipt := &entry.part.receipt
		receipt.Digest, receipt.DigestSize = digest.ID, len(entries)
		if to.Service() == dispatch.Mail {
			receipt.Mail = digest.ID
		}
	}
	switch t := svc.db.Begin(ctx); {
	case to.IsPhone():
		return svc.composePhoneDigest(t, digest, to.Target, parts)
	case to.Service() == dispatch.Slack:
		return svc.postToSlack(t, to.Target, digest.Post(), parts)
	case isChannel:
		post := digest.Post()
		post.Done = done
		return svc.posting(t, channel, post, parts)
	}
	mail, err := digest.Mail(to.Address)
	if err != nil {
		return message{}, err
	}
	return message{send: svc.mailing(mail), parts: parts}, nil
}
