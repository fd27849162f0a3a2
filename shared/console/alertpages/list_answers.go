package alertpages

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"strings"

	"rouse/shared/alert"
	"rouse/shared/console/web"
	"rouse/shared/engine/alerts"
	"rouse/shared/fault"
	"rouse/shared/text"
)

const (
	namedInQuestion    = 10
	titleChars         = 100
	resolvingIsForGood = "This cannot be undone. Those who were paged are told that it is over, and a problem that lasts raises a new alert."
)

// answerMany acts on the ticked alerts, or on all that match the search in its address.
func answerMany(req *web.Request) error {
	action, back := alert.Action(req.Field("action")), listAddress(req, nil)
	answer := answerTicked
	if req.Field("all") != "" {
		answer, back = answerMatching, listAddress(req, url.Values{"after": nil})
	}
	if err := answer(req, action, back); err != nil {
		return req.Failed(back, err)
	}
	return nil
}

func answerTicked(req *web.Request, action alert.Action, back string) error {
	ids, err := req.Chosen("alert")
	if err != nil {
		return err
	}
	if action == alert.ResolveAction {
		chosen, size, err := req.Engine.Alerts.Chosen(req.Ctx, req.Caller, ids)
		if err != nil {
			return err
		}
		count := text.Count(size.N, "alert")
		if size.AtLeast {
			count = "more than " + count
		}
		q := web.Question{Title: "Resolve " + count + "?", Lines: append(namesOf(req, chosen), resolvingIsForGood), Button: "Resolve", Cancel: back, Basis: count}
		if len(chosen) > 0 && !req.Confirmed(q) {
			return req.Ask(q)
		}
	}
	tally, err := req.Engine.Alerts.AnswerEach(req.Ctx, req.Caller, action, ids)
	return reportTally(req, action, back, tally, err)
}

func namesOf(req *web.Request, chosen []*alert.Alert) (lines []string) {
	for _, a := range chosen[:min(len(chosen), namedInQuestion)] {
		line := text.CutChars(ViewOf(req, a).Title(), titleChars)
		if a.Group.Leads {
			line = fmt.Sprintf("A group of %s: %s", alerts.SizeOf(a), line)
		}
		if a.Question.Awaited {
			line += " (a process waits for its reply, and goes on as if it was aborted)"
		}
		lines = append(lines, line)
	}
	if more := len(chosen) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("And %d more.", more))
	}
	return lines
}

// An answeringPage is shown between the steps of a large action. Its form does the next.
type answeringPage struct {
	Progress, List string
	Values         url.Values
}

func answerMatching(req *web.Request, action alert.Action, back string) error {
	search, err := searchForm{FilledForm: web.FillForm(req.HTTP.URL.Query())}.search(req)
	if err != nil {
		return err
	}
	matching := alerts.Matching{Action: action, Filter: search.Filter}
	if matching.Look, err = alerts.ParseLook(req.Field(lookField)); err != nil {
		return err
	}
	// Its number is no part of the Basis: nothing later is taken, and it falls as alerts recover.
	q := web.Question{Button: action.Verb(), Cancel: back}
	if !req.Confirmed(q) {
		return askAboutMatching(req, matching, q)
	}
	var tally alert.Tally
	if soFar := req.Field("done"); soFar != "" && json.Unmarshal([]byte(soFar), &tally) != nil {
		return fault.New(fault.Invalid, "the form is malformed")
	}
	step, next, err := req.Engine.Alerts.AnswerMatching(req.Ctx, req.Caller, matching, req.Field(cursorField))
	tally.Add(step)
	if err != nil || next == "" {
		return reportTally(req, action, back, tally, err)
	}
	soFar, err := json.Marshal(tally)
	if err != nil {
		return err
	}
	page := answeringPage{Progress: tally.Describe(action), List: back, Values: maps.Clone(req.HTTP.PostForm)}
	page.Values.Set("done", string(soFar))
	page.Values.Set(cursorField, next)
	page.Values.Del("csrf")
	page.Values.Del("form-id")
	return req.Show("Still at work", "alerts-answering", page)
}

func askAboutMatching(req *web.Request, matching alerts.Matching, q web.Question) error {
	reach, err := req.Engine.Alerts.PreviewMatching(req.Ctx, req.Caller, matching)
	if err != nil {
		return err
	}
	q.Title, q.Lines = reach.Question(matching.Action), reach.Notes(matching.Action)
	if reach.IsEmpty() {
		return req.Warned(q.Cancel, "%s", strings.Join(append([]string{fmt.Sprintf("No matching alert is left to %s.", matching.Action)}, q.Lines...), " "))
	}
	seen := matching.Look.At().In(req.Zone).Format("Mon 15:04:05 MST")
	q.Lines = append([]string{"These are on all the pages of your list. Alerts that came after " + seen + ", when it was shown, are left as they are."}, q.Lines...)
	if matching.Action == alert.ResolveAction {
		q.Lines = append(q.Lines, resolvingIsForGood)
	}
	return req.Ask(q)
}

// reportTally says what was done, also before an error.
func reportTally(req *web.Request, action alert.Action, back string, tally alert.Tally, err error) error {
	message := web.Flash{Tone: "good", Text: tally.Describe(action)}
	switch {
	case err != nil && tally == (alert.Tally{}):
		return err
	case err != nil:
		message = web.Flash{Tone: "bad", Text: message.Text + " Then it stopped. " + strings.Join(req.Explain(err).Lines, " ")}
	case tally.Refused > 0:
		message.Tone = "bad"
	case tally.Alerts == 0 || tally.Already > 0 || tally.Later > 0:
		message.Tone = "warn"
	}
	req.SetFlash(message)
	return req.Redirect(back)
}
