package scenarios

import (
	"fmt"
	"net/http"
	"testing"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/testutil"
)

func TestPagesPastTheLimitComeInADigestWhoseLinkAcknowledgesThem(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	f.Apply(fixture.OneStage)
	var single, gathered []string
	for i := range 10 {
		single = append(single, f.Raise(fmt.Sprintf("single %d", i), "--severity", "warning").ID)
	}
	for i := range 3 {
		gathered = append(gathered, f.Raise(fmt.Sprintf("gathered %d", i), "--severity", "warning").ID)
	}
	single = append(single, f.Raise("the worst", "--severity", "critical").ID)

	digest := f.AwaitMail("duty", "Digest of")
	f.WantText("the subject", digest.Subject, "[WARNING] Digest of 3 alerts: gathered 0")
	f.WantMails("duty", "single", 10)
	f.WantMails("duty", "the worst", 1)
	if mails := f.MailsTo("duty", ""); len(mails) != 12 || !fixture.IsDigest(mails[11]) {
		t.Errorf("want the digest as the last of 12 mails, got %v", mails)
	}
	link := fixture.LinkIn(t, digest)
	page := testutil.Open(t, http.MethodGet, link)
	for i, id := range gathered {
		f.WantToldOnce("duty", fmt.Sprintf("gathered %d", i))
		f.WantText("the digest's page", page, fmt.Sprintf(`<a href="/alerts/%s">[warning] OPEN: gathered %d</a>`, id, i))
		f.AwaitTimeline(id, "Mailed duty-{id}@example.com, in digest ")
		awaitState(f, id, "OPEN") // A mail scanner's visit changes nothing.
	}

	testutil.Open(t, http.MethodPost, link)
	for _, id := range gathered {
		f.AwaitTimeline(id, "Acknowledged by duty-{id}@example.com")
	}
	for _, id := range single {
		if state := f.Alert(id).State; state != "OPEN" {
			t.Errorf("alert %s is not in the digest, and is %s", id, state)
		}
	}
}
