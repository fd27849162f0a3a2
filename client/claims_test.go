package client_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"testing"
	"time"

	"rouse/client"
	"rouse/shared/protocol"
)

func (a *app) start(suspendAction string) client.Work {
	a.s.Helper()
	work := mustValue(a.Start(a.s.ctx, a.s.runTask()+"-1", protocol.StartRequest{SuspendAction: suspendAction}))(a.s)
	a.s.pass(time.Second)
	return work
}

func (s *fixture) expectActivity(id, state string) {
	s.Helper()
	expect(s, "the activity's state", mustValue(s.admin.Activity(s.ctx, id))(s).State, state)
}

// lagging empties the list of activities in a sync.
func lagging(_ *http.Request, forward func() *http.Response) (*http.Response, error) {
	response := forward()
	var answer protocol.Sync
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return nil, err
	}
	answer.Activities = nil
	encoded, err := json.Marshal(answer)
	response.Body = io.NopCloser(bytes.NewReader(encoded))
	return response, err
}

func TestLostAnswersToStartAndFinishAreRetried(t *testing.T) {
	withFixture(t, func(s *fixture) {
		a := s.app()
		s.injectFor(10*time.Second, "/start", loseAnswer)
		work := a.start("")
		expect(t, "the task", work.Task, "Sweep the floor")
		expect(t, "the number of orphans", len(a.expectEvents("").Orphans), 0)
		if _, err := a.Start(s.ctx, work.ID, protocol.StartRequest{}); err == nil || work.Context().Err() != nil {
			t.Errorf("a second start gave %v, and left the first %v", err, work.Context().Err())
		}

		s.injectFor(10*time.Second, "/complete", loseAnswer)
		done := mustValue(a.Complete(s.ctx, work.ID, protocol.FinishRequest{Output: "swept"}))(t)
		expect(t, "the result", done.State+" "+done.Output, "COMPLETED swept")
		s.expectError(context.Cause(work.Context()), context.Canceled)
	})
}

func TestSlowerSessionIsRefusedAtOnce(t *testing.T) {
	withFixture(t, func(s *fixture) {
		work := s.app().start("")
		_, err := s.app().Start(s.ctx, work.ID, protocol.StartRequest{})
		expect(t, "refused", client.Refused(err), true)
	})
}

func TestOnlyAnEventOrARefusalStopsWork(t *testing.T) {
	withFixture(t, func(s *fixture) {
		a := s.app()
		s.inject("/sync", lagging)
		work := a.start("remove")
		s.pass(2 * time.Minute)
		s.must(work.Context().Err())

		// Nothing but the event gets through.
		s.inject("/start", gateway(http.StatusNotFound))
		s.pass(time.Minute)
		mustValue(s.admin.AbortProcess(s.ctx, work.Process))(t)
		a.expectEvents("ActivityAborted")
		s.expectError(context.Cause(work.Context()), client.ErrWorkLost)
	})
}

func TestAbortThatOvertakesTheAnswerToStart(t *testing.T) {
	withFixture(t, func(s *fixture) {
		a := s.app()
		process := s.runTask()
		s.inject("/start", func(_ *http.Request, forward func() *http.Response) (*http.Response, error) {
			granted := forward()
			_, err := s.admin.AbortProcess(s.ctx, process)
			time.Sleep(time.Second)
			return granted, err
		})
		_, err := a.Start(s.ctx, process+"-1", protocol.StartRequest{})
		s.expectError(err, client.ErrWorkLost)
	})
}

func TestSuspensionRemovesSomeWorkAndRetainsTheRest(t *testing.T) {
	for name, suspend := range map[string]func(*app){
		"manager":     func(a *app) { a.manage(a.s.admin.SuspendSessions) },
		"short break": func(a *app) { a.s.outage(pastTheLease) },
		"lost": func(a *app) {
			a.s.outage(pastTheRetryTime)
			a.s.must(a.Reopen(a.s.ctx))
		},
	} {
		t.Run(name, func(t *testing.T) {
			withFixture(t, func(s *fixture) {
				a := s.app()
				retained, removed := a.start("retain"), a.start("remove")
				suspend(a)
				s.pass(time.Minute)

				s.expectError(context.Cause(removed.Context()), client.ErrWorkLost)
				s.expectActivity(removed.ID, protocol.Ready)
				_, err := a.Complete(s.ctx, removed.ID, protocol.FinishRequest{})
				expect(t, "a late completion is refused", client.Refused(err), true)

				s.must(retained.Context().Err())
				mustValue(a.Complete(s.ctx, retained.ID, protocol.FinishRequest{}))(t)
			})
		})
	}
}

func TestFinishGivesUpAfterTheRetryTimeAndMayBeRepeated(t *testing.T) {
	withFixture(t, func(s *fixture) {
		a := s.app()
		work := a.start("")
		s.inject("/abort", unreachable)
		began := time.Now()
		if _, err := a.Abort(s.ctx, work.ID, protocol.FinishRequest{}); err == nil || client.Refused(err) {
			t.Fatalf("the error is %v", err)
		}
		expect(t, "the time taken", time.Since(began), 5*time.Minute)
		s.clearFaults()
		mustValue(a.Abort(s.ctx, work.ID, protocol.FinishRequest{}))(t)
		s.expectActivity(work.ID, protocol.Aborted)
	})
}

func TestResumedSessionFindsItsOrphans(t *testing.T) {
	withFixture(t, func(s *fixture) {
		first := s.app()
		work := first.start("retain")
		first.Close()
		s.expectError(context.Cause(work.Context()), client.ErrClosed)

		resumed := mustValue(s.client("http://primary", s.token).Resume(s.ctx, first.ID(), client.SessionOptions{}))(t)
		defer resumed.Close()
		orphans := mustValue(resumed.Next(s.ctx))(t).Orphans
		if len(orphans) != 1 || orphans[0].ID != work.ID {
			t.Fatalf("the orphans are %+v", orphans)
		}
	})
}
