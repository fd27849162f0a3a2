package intake

import (
	"cmp"
	"context"
	"fmt"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
)

// headlines end the summary of the system alert for each cause.
var headlines = map[Cause]string{
	BadToken:         "is refused: its token is not good for what it sends",
	BadBody:          "is refused: what it sends is malformed or too large",
	BadPath:          "is refused: it sends to a wrong URL or with a wrong method",
	Deleted:          "is refused: it has been deleted, and still sends",
	UnknownHeartbeat: "pings a Heartbeat that is not defined for it, so nothing watches that job",
	OutOfTime:        "sends more alerts at once than can be stored in time",
	Truncated:        "leaves alerts out of what it sends",
}

// IsReported reports whether such a refusal raises a system alert. A stranger's must not, and
// an event that Rouse could not store just then is sent again.
func (k RefusalKind) IsReported() bool { return !k.isAnonymous() && k.Cause != Unavailable }

// WorstSeverity returns what the worst of a sender's words means. With no words, nothing would have paged.
func (svc *Service) WorstSeverity(ctx context.Context, sender access.Subject, words []string) catalog.Severity {
	if len(words) == 0 {
		return catalog.Info
	}
	current, err := svc.db.Begin(ctx).Catalog()
	if err != nil {
		return catalog.Critical
	}
	var source *catalog.Source
	if sender.Kind == catalog.KindSource {
		source = current.Source(sender.Name)
	}
	worst := catalog.Info
	for _, word := range words {
		if severity := (alert.Content{SeverityWord: word}).ReadSeverity(source).Severity; severity.Above(worst) {
			worst = severity
		}
	}
	return worst
}

// report raises the system alert of a known sender's refusal.
func report(t *records.Tx, refusal Refusal) error {
	current, err := t.Catalog()
	if err != nil {
		return err
	}
	sender, application := refusal.Sender.Ref(), access.Everywhere
	// Another application may have a deleted sender's name by now.
	if refusal.Cause != Deleted {
		application = current.ApplicationOf(sender)
	}
	return lifecycle.ReportMissed(t, lifecycle.Missed{
		Cause:    fmt.Sprintf("refused/%s/%s/%s", sender.Kind, sender.Name, refusal.Cause),
		Severity: cmp.Or(refusal.Severity, catalog.Critical), Application: application,
		Summary: sender.String() + " " + headlines[refusal.Cause],
		Details: fmt.Sprintf("Reason: %s\nSent from: %s\nFormat: %s\n\nWhat Rouse did not take pages nobody. Run rouse doctor to see how often this happens, and resolve this alert when it is mended.",
			refusal.Reason, refusal.From, refusal.Format),
	})
}
