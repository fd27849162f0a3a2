package channels

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"rouse/shared/notify"
)

// Each URL names the targets 1110001, 2220002 and 3330003.
var severalTargets = map[string]string{
	"telegram":   "telegram://12345:s3cr3t@telegram?chats=1110001,2220002,3330003,1110001",
	"matrix":     "matrix://:s3cr3t@example.com?rooms=!1110001:a,!2220002:a,!3330003:a",
	"twilio":     "twilio://AC123:s3cr3t@+15550100/+1110001/+2220002/+3330003",
	"signal":     "signal://example.com:8080/+15550100/+1110001/+2220002/+3330003",
	"pushbullet": examples["pushbullet"].url + "/1110001/2220002/3330003",
}

func isFor(target string, r *http.Request) bool {
	body, _ := io.ReadAll(r.Body)
	return strings.Contains(r.URL.Path+string(body), target)
}

func doneOf(err error) []string {
	if partial, ok := errors.AsType[*notify.PartialError](err); ok {
		return partial.Done
	}
	return nil
}

func TestEachTargetIsTriedByItself(t *testing.T) {
	for name, address := range severalTargets {
		t.Run(name, func(t *testing.T) {
			accept := answering(http.StatusOK, cmp.Or(examples[name].answer, "{}"))
			blocked := newFakeService(t, func(w http.ResponseWriter, r *http.Request) {
				if isFor("2220002", r) {
					w.WriteHeader(http.StatusForbidden)
					return
				}
				accept(w, r)
			})
			post := page("critical")
			err := blocked.post(address, post)
			expect(t, "error", kindOf(err), "refused")
			expect(t, fmt.Sprint(err), strings.HasPrefix(fmt.Sprint(err), "target 2 of "), true)
			expect(t, "requests", len(blocked.requests()), 3)
			post.Done = doneOf(err)
			expect(t, "done", len(post.Done), 2)
			expect(t, "a target is named", strings.Contains(fmt.Sprint(post.Done), "1110001"), false)

			expect(t, "done after a second failure", fmt.Sprint(doneOf(blocked.post(address, post))), fmt.Sprint(post.Done))
			expect(t, "requests", len(blocked.requests()), 4)

			retry := sent(t, address, examples[name].answer, post)
			expect(t, "the retry is for the second", strings.Contains(retry.url+retry.body, "2220002"), true)
		})
	}
}

func TestTheFailuresOfTargetsBecomeOne(t *testing.T) {
	outcomes := map[string]error{
		"refused": refusal("no"), "down": errors.New("down"),
		"wait1": &notify.ThrottledError{RetryAfter: time.Second}, "wait9": &notify.ThrottledError{RetryAfter: 9 * time.Second},
	}
	for targets, want := range map[string]string{
		"a b":                  "sent, 0 done",
		"a refused":            "refused, 1 done",
		"a refused down":       "deferred, 1 done",
		"refused down":         "outage, 0 done",
		"refused refused":      "refused, 0 done",
		"a b wait1 down wait9": "throttled 9s, 2 done",
	} {
		err := sendToEach(strings.Fields(targets), nil, func(target string) error { return outcomes[target] })
		expect(t, targets, fmt.Sprintf("%s, %d done", kindOf(err), len(doneOf(err))), want)
	}
}

func TestEachAnswerIsGivenWithItsOwnTargets(t *testing.T) {
	outcomes := map[string]error{
		"blocked": refusal("403"), "banned": refusal("403"), "gone": refusal("404"),
		"down": errors.New("502"), "busy": &notify.ThrottledError{Reply: "429"},
	}
	for targets, want := range map[string]string{
		"a blocked busy b":    "target 3 of 4: 429; target 2 of 4: 403",
		"blocked gone banned": "target 1, 3 of 3: 403; target 2 of 3: 404",
		"blocked a down":      "target 3 of 3: 502; target 1 of 3: 403",
		"blocked banned down": "target 3 of 3: 502; target 1, 2 of 3: 403",
	} {
		err := sendToEach(strings.Fields(targets), nil, func(target string) error { return outcomes[target] })
		expect(t, targets, fmt.Sprint(err), want)
	}
}

func TestCheckLooksAtEveryTarget(t *testing.T) {
	for _, address := range severalTargets {
		expect(t, address, New().Check(address), nil)
	}
	// The # starts a fragment, which leaves the second room empty.
	expect(t, "empty room", kindOf(New().Check("matrix://:s3cr3t@example.com?rooms=!a:b,#c:d")), "refused")
}

func TestMatrixWithoutRoomsPostsToThoseJoined(t *testing.T) {
	for joined, want := range map[string]string{
		`{"joined_rooms": []}`:          "refused after 1, 0 done",
		`{}`:                            "refused after 1, 0 done",
		`{"joined_rooms": ["!open:a"]}`: "sent after 2, 0 done",
		`{"joined_rooms": ["!closed:a", "!open:a"]}`: "refused after 3, 1 done",
	} {
		s := newFakeService(t, func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.Header.Get("Authorization") != "Bearer s3cr3t", isFor("closed", r):
				w.WriteHeader(http.StatusForbidden)
			case r.URL.Path == "/sub/_matrix/client/v3/joined_rooms":
				answering(http.StatusOK, joined)(w, r)
			default:
				answering(http.StatusOK, "{}")(w, r)
			}
		})
		err := s.post("matrix://:s3cr3t@example.com/sub", page("critical"))
		expect(t, joined, fmt.Sprintf("%s after %d, %d done", kindOf(err), len(s.requests()), len(doneOf(err))), want)
	}
}
