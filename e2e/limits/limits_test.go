//go:build linux

package limits

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"

	"rouse/shared/protocol"
	"rouse/shared/text"

	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/program"
	"rouse/e2e/internal/testutil"
)

func gzipped(t *testing.T, content string) []byte {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := packer.Write([]byte(content))
	testutil.Must(t, err)
	testutil.Must(t, packer.Close())
	return packed.Bytes()
}

func asJSON(t *testing.T, value any) string {
	encoded, err := json.Marshal(value)
	testutil.Must(t, err)
	return string(encoded)
}

// numbered joins the format, filled with each number up to count.
func numbered(format string, count int) string {
	var all strings.Builder
	for i := range count {
		fmt.Fprintf(&all, format, i, i+1)
	}
	return all.String()
}

func TestLimitOfMemoryIsReal(t *testing.T) {
	t.Parallel()
	if err := capped(1, "version").Run(); err == nil {
		t.Error("rouse ran in 1 MiB, so the cap of the other tests holds nothing")
	}
}

func TestLimitsOfABody(t *testing.T) {
	t.Parallel()
	e := newCappedEngine(t)
	const over = protocol.MaxBodyBytes + 1
	// The chunk never ends, so no answer can have waited for the rest.
	const chunked = "Transfer-Encoding: chunked"
	endless := fmt.Sprintf("%x\r\n%s", 1<<30, strings.Repeat("a", over+64<<10))
	bomb := string(gzipped(t, "{}"+strings.Repeat(" ", 2*over)))
	alerts := target{"/v1/alerts", e.AdminToken()}

	for _, to := range []target{alerts, {"/v1/catalog/apply", e.AdminToken()}, {"/v1/webhooks/alertmanager", e.source}, {"/v1/webhooks/grafana", e.source}, {path: "/v2/enqueue"}} {
		if strings.Contains(to.path, "webhooks") {
			e.want(413, "64 MiB", to.head(length(64*mebibyte+1)))
		} else {
			e.want(413, "4 MiB", to.head(length(over)))
			e.want(413, "4 MiB", to.head(chunked), endless)
		}
		e.post(to, strings.Repeat("[", 101)+strings.Repeat("]", 101), 400, "100 deep")
		e.post(to, strings.Repeat(`{"a":`, 100_000), 400, "100 deep")
		e.want(400, "", to.head("Content-Encoding: gzip\r\n"+length(len(bomb))), bomb)
	}
	e.want(413, "64 MiB", target{"/v1/webhooks/grafana", e.source}.head(chunked), endless, strings.Repeat("a", 60*mebibyte))
	e.WantText("the alerts", e.Run("alert", "list", "-o", "json"), "is refused: what it sends is malformed or too large")
	for _, path := range []string{"/v1/alerts", "/v1/webhooks/alertmanager"} {
		e.want(401, "token", target{path: path}.head(length(over-1)))
		e.want(401, "token", target{path: path}.head(chunked))
	}
	form := target{path: "/signin/token"}
	e.want(413, "4 MiB", form.head(length(over)))
	e.want(413, "32 KiB", form.head(chunked), endless)
	e.post(form, strings.Repeat("a=&", 10_500), 422, "malformed")
	e.want(403, "", target{path: "/escalations/One"}.head(chunked))
	e.want(431, "", alerts.head("Cookie: "+strings.Repeat("a", 64<<10)))

	// A link needs no body, and a ping takes the start of one as output.
	e.want(200, "cknowledged", target{path: e.link}.head(length(1<<30)))
	e.want(200, "OK", target{path: e.ping + "/fail"}.head(chunked), endless)
	e.want(200, "OK", target{path: e.ping + "//0"}.head(length(1<<30)), endless)
	e.AwaitMail("duty", "[RESOLVED]")
	e.want(404, "", target{path: "/ping/wrong"}.head(length(1<<30)))

	// Within the size, tiny values would take the most memory.
	e.post(target{"/v1/catalog/apply", e.source}, `{"files":[`+strings.Repeat("0,", 2_000_000)+`0]}`, 400, "values")
	e.post(alerts, `{`+numbered(`"%x":%d,`, 20_000)+`"source":""}`, 422, "unexpected property")
	e.post(target{"/v1/webhooks/alertmanager", e.source}, `{"alerts":[`+strings.Repeat("{},", 1_300_000)+`{}]}`, 400, "alerts")

	atLimit := e.Expand(`{"source": "Ops-{id}", "summary": "at the limit"}`)
	e.post(alerts, atLimit+strings.Repeat(" ", protocol.MaxBodyBytes-len(atLimit)), 200, "OPEN")
	e.post(target{path: "/v2/enqueue"}, fmt.Sprintf(`{"routing_key": %q, "event_action": "trigger", "a": %s%s}`, e.source, strings.Repeat("[", 99), strings.Repeat("]", 99)), 202, "success")
	e.page("after it all")
}

func TestLimitsLoseNoPingWhoseOutputBreaksOff(t *testing.T) {
	t.Parallel()
	e := newCappedEngine(t)
	conn := e.dial()
	_, err := io.WriteString(conn, target{path: e.ping + "/fail"}.head(length(1000))+"its partial output")
	testutil.Must(t, err)
	testutil.Must(t, conn.CloseWrite())
	status, body, err := exchange(conn)
	if status != http.StatusOK {
		t.Fatalf("the ping was answered %d %q, %v", status, body, err)
	}
	e.WantText("the page", e.AwaitMail("duty", "Job reported a failure").Text, "its partial output")
}

func TestLimitsOfTextCutItAndStillPage(t *testing.T) {
	t.Parallel()
	e := newCappedEngine(t)
	summary, details := strings.Repeat("é", 1025), strings.Repeat("é", 100_000)
	wantCut := func(what, got string, size, limit int) {
		t.Helper()
		if size > limit || size < limit/2 || !utf8.ValidString(got) || !strings.Contains(got, text.CutMark) {
			t.Errorf("%s has the size %d, and the limit is %d; it is %.50q...%q", what, size, limit, got, got[max(len(got)-50, 0):])
		}
	}
	webhook := fmt.Sprintf(`{"alerts": [{"status": "firing", "labels": {"alertname": "%%s"}, "annotations": {"summary": %q, "description": %q}}]}`, summary, details)
	for to, body := range map[target]string{
		{"/v1/alerts", e.source}:                asJSON(t, protocol.RaiseRequest{Source: e.Expand("Ops-{id}"), Summary: summary, Details: details}),
		{"/v1/webhooks/alertmanager", e.source}: fmt.Sprintf(webhook, "A"),
		{"/v1/webhooks/grafana", e.source}:      fmt.Sprintf(webhook, "G"),
		{path: "/v2/enqueue"}:                   fmt.Sprintf(`{"routing_key": %q, "event_action": "trigger", "payload": {"summary": %q, "custom_details": %q}}`, e.source, summary, details),
	} {
		e.post(to, body, map[bool]int{false: 200, true: 202}[to.token == ""], "")
		a := e.Alert(testutil.Decode[protocol.Page[protocol.Alert]](t, e.Run("alert", "list", "-o", "json")).Items[0].ID)
		wantCut("the summary from "+to.path, a.Summary, utf8.RuneCountInString(a.Summary), 1024)
		wantCut("the details from "+to.path, a.Details, len(a.Details), 32<<10)
	}
	testutil.Await(t, "four pages", func() bool { return len(e.MailsTo("duty", "éé")) == 4 })

	e.Apply(fixture.Restarting.YAML())
	server := e.CreateToken("--server", "web-{id}")
	call := func(path string, body any) string { return e.post(target{path, server}, asJSON(t, body), 200, "") }
	session := testutil.Decode[protocol.Session](t, call("/v1/sessions", protocol.OpenRequest{Name: "web"})).ID
	receipt := testutil.Decode[protocol.CheckReceipt](t, call("/v1/checks/results", protocol.CheckResult{Server: e.Expand("web-{id}"), Check: "shop", Status: protocol.Fail, Output: details}))
	output := e.Alert(receipt.Alert.ID).Details
	wantCut("the check's output", output, len(output), 32<<10)
	call("/v1/activities/"+receipt.Activity+"/start", protocol.StartRequest{Session: session})
	output = testutil.Decode[protocol.Activity](t, call("/v1/activities/"+receipt.Activity+"/complete", protocol.FinishRequest{Session: session, Output: details})).Output
	wantCut("the script's output", output, len(output), 64<<10)
}

func TestLimitsOfDefinitions(t *testing.T) {
	t.Parallel()
	e := newCappedEngine(t)
	const stage = "kind: AlertEscalation\nname: Big\naddress: a@example.com\n"
	revisions := e.Run("history", "-o", "json")
	for name, c := range map[string]struct{ yaml, message string }{
		"definitions": {numbered("kind: Role\nname: R%d.%d\n---\n", 20_001), "20000"},
		"expression":  {stage + "nextExpression: =" + strings.Repeat("1+", 2048) + "1\n", "4 KiB"},
		"script":      {stage + "postAlert: " + strings.Repeat("return;", 2400) + "\n", "16 KiB"},
		"brackets":    {stage + "description: " + strings.Repeat("[", 50_000), "100 deep"},
		"dashes":      {stage + "description:\n" + strings.Repeat("- ", 50_000), "100 deep"},
		"nodes":       {stage + "description: [" + strings.Repeat("a,", 300_000) + "]", "too large to read"},
		"aliases":     {stage + "a0: &a0 [x]\n" + numbered("a%[2]d: &a%[2]d [*a%[1]d, *a%[1]d, *a%[1]d]\n", 40), "aliases expand"},
		"merge keys":  {stage + "a0: &a0 {x: y}\n" + numbered("a%[2]d: &a%[2]d {<<: [*a%[1]d, *a%[1]d, *a%[1]d]}\n", 30), "aliases expand"},
		"long alias":  {stage + "a: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a,", 4000) + "]", "aliases expand"},
		"own alias":   {stage + "a: &a {<<: *a}\n", "refers to itself"},
	} {
		e.post(target{"/v1/catalog/apply", e.AdminToken()}, asJSON(t, protocol.ApplyRequest{Files: []protocol.File{{Name: name, Content: c.yaml}}}), http.StatusUnprocessableEntity, c.message)
		e.wantInvalid(c.yaml, c.message)
	}
	e.wantInvalid("#"+strings.Repeat(" ", protocol.MaxBodyBytes), "4 MiB")

	// Each half is within the limit of a request. As stored, a quote takes two bytes.
	half := func(name string) string {
		return numbered("kind: Role\nname: "+name+"%d.%d\ndescription: x"+strings.Repeat(`"`, 1000)+"\n---\n", 1100)
	}
	e.wantInvalid(half("A")+half("B"), "the limit is 4 MiB")
	if after := e.Run("history", "-o", "json"); after != revisions {
		t.Errorf("a refused apply made a revision:\n%s", after)
	}
	e.Apply(half("A"))
	_, err := e.Try(e.AdminToken(), half("B"), "apply", "-f", "-")
	e.WantRefusal(err, "the limit is 4 MiB")
	e.page("after it all")
}

func (e *cappedEngine) wantInvalid(definitions, message string) {
	e.T.Helper()
	validate := capped(memoryCap(), "validate", "-f", "-")
	validate.Stdin = strings.NewReader(definitions)
	said, err := validate.CombinedOutput()
	if program.ExitStatus(err) != 1 || !strings.Contains(string(said), message) {
		e.T.Errorf("validate of %.100q: %v: %.500s\nwant status 1 and %q", definitions, err, said, message)
	}
}

func TestLimitOfActivitiesAbortsALoop(t *testing.T) {
	t.Parallel()
	e := newCappedEngine(t)
	e.Apply("kind: ProcessDefinition\nname: Loop\nactivities: [{name: Again, email: {to: a@example.com, subject: More, body: More}, onComplete: Again}]\n")
	id := testutil.Decode[protocol.Process](t, e.Run("run", "Loop", "-o", "json")).ID
	for sent := 100; sent <= 1000; sent += 100 {
		testutil.Await(t, fmt.Sprint(sent, " mails"), func() bool {
			mails, _ := e.Mails()
			return len(mails) > sent
		})
	}
	testutil.Await(t, "the end", func() bool {
		return testutil.Decode[protocol.Process](t, e.Run("process", "show", id, "-o", "json")).State != "ACTIVE"
	})
	e.WantText("the process", e.Run("process", "show", id), "ABORTED", "limit of 1,000 activities")
}
