package api

import (
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/heartbeats"
	"rouse/shared/engine/intake"
	"rouse/shared/fault"
	"rouse/shared/inbound"
	"rouse/shared/protocol"
)

const (
	// The body of a refused request is read only to learn its sender and its severity.
	inspectFor      = 2 * time.Second
	maxInspectBytes = 4 * protocol.MaxBodyBytes
	// countGrace fits in what a Lambda function has left after its deadline.
	countGrace = 1500 * time.Millisecond
)

// A submission is a request that may hold events, with what has been learnt of it. Its
// refusal is counted and, if its sender is known, reported.
type submission struct {
	*server
	w http.ResponseWriter
	r *http.Request
	// format names it in the counts.
	format string
	// caller is zero while the sender is unknown.
	caller access.Caller
	// secret is the token that was tried last, and secretErr why it is no good.
	secret    string
	secretErr error
	// body is nil unless it was read whole. bodyTaken says that none of it is left to read.
	body      []byte
	bodyTaken bool
	inspected bool
	// severity is the worst that the request can mean, if that does not depend on its body.
	severity catalog.Severity
	// failure is the error of the use case that it called.
	failure error
}

func (s *server) newSubmission(w http.ResponseWriter, r *http.Request, format string) *submission {
	return &submission{server: s, w: w, r: r, format: format}
}

// identify learns who holds a token. Whether that sender has been deleted is left to the use case.
func (sub *submission) identify(secret string) error {
	if secret != sub.secret {
		// A request's context ends when its body breaks off, and that is a refusal to report.
		ctx, cancel := OutliveClient(sub.r.Context(), 0)
		defer cancel()
		sub.secret = secret
		sub.caller, sub.secretErr = sub.auth.Recognize(ctx, secret)
	}
	if sub.secretErr == nil {
		tellConnection(sub.r.Context(), Connection.Authenticated)
	}
	return sub.secretErr
}

func (sub *submission) isKnown() bool { return sub.caller.Subject != access.Subject{} }

// findingKey reads the body, and identifies the sender by a key in it unless they are known.
func (sub *submission) findingKey() io.Reader {
	if sub.isKnown() {
		return sub.r.Body
	}
	return &keyFinder{Reader: sub.r.Body, found: func(key string) { _ = sub.identify(key) }} // Its error is kept.
}

// inspect learns what it quickly can of a request that is being refused.
func (sub *submission) inspect() {
	sub.inspected = true
	for _, token := range tokensIn(sub.r) {
		if !sub.isKnown() {
			_ = sub.identify(token) // The sender stays unknown.
		}
	}
	mayHoldKey := !sub.isKnown() && isUpload(sub.r) && (sub.format == formatPagerDuty || sub.format == formatUnknown)
	readable := !sub.bodyTaken && sub.r.ContentLength <= protocol.MaxBodyBytes
	mayShowSeverity := sub.isKnown() && sub.severity == "" && readable
	if !mayHoldKey && !mayShowSeverity {
		return
	}
	// Where there is no connection, the body has arrived.
	_ = http.NewResponseController(sub.w).SetReadDeadline(time.Now().Add(inspectFor))
	body := sub.findingKey()
	if readable {
		content, err := readBody(io.LimitReader(body, protocol.MaxBodyBytes+1))
		if err == nil && len(content) <= protocol.MaxBodyBytes {
			sub.body = content
		}
	}
	for skipped, err := int64(0), error(nil); err == nil && !sub.isKnown() && skipped < maxInspectBytes; skipped += smallBodyBytes {
		_, err = io.CopyN(io.Discard, body, smallBodyBytes)
	}
}

// refuse counts the refusal, and returns its answer.
func (sub *submission) refuse(err error) *huma.ErrorModel {
	problem, ok := errors.AsType[*huma.ErrorModel](err)
	if !ok {
		problem = sub.problem(sub.r.Context(), err)
	}
	sub.count(causeOf(err, problem.Status), problem.Detail)
	if problem.Status == http.StatusUnprocessableEntity {
		return newProblem(http.StatusBadRequest, problem.Detail)
	}
	return problem
}

func isDeleted(err error) bool {
	_, deleted := errors.AsType[*access.DeletedError](err)
	return deleted
}

func causeOf(err error, status int) intake.Cause {
	switch {
	case isDeleted(err), errors.Is(err, heartbeats.ErrDeleted):
		return intake.Deleted
	case errors.Is(err, intake.ErrOutOfTime):
		return intake.OutOfTime
	case status == http.StatusMethodNotAllowed:
		return intake.BadPath
	case status == http.StatusUnauthorized, status == http.StatusForbidden, fault.Is(err, fault.NotFound):
		return intake.BadToken
	case status == http.StatusNotFound:
		return intake.BadPath
	case status == http.StatusServiceUnavailable:
		return intake.Unavailable
	}
	return intake.BadBody
}

// count notes the refusal, even if the client has gone or the request's time is up.
func (sub *submission) count(cause intake.Cause, reason string) {
	if cause != intake.Unavailable && !sub.inspected {
		sub.inspect()
	}
	ctx, cancel := OutliveClient(sub.r.Context(), countGrace)
	defer cancel()
	refusal := intake.Refusal{
		RefusalKind: intake.RefusalKind{Sender: sub.caller.Subject, Format: sub.format, Cause: cause},
		From:        sub.r.RemoteAddr, Reason: reason, Severity: sub.severity,
	}
	if host, _, err := net.SplitHostPort(refusal.From); err == nil {
		refusal.From = host
	}
	if refusal.IsReported() && refusal.Severity == "" {
		refusal.Severity = sub.intake.WorstSeverity(ctx, refusal.Sender, inbound.SeverityWords(sub.body))
	}
	sub.intake.Tally.Count(ctx, refusal)
}

// countMisdirected counts a request that has no route, unless it is surely no event: a
// stranger's GET, or a call by a user or a server outside the paths of senders.
func (s *server) countMisdirected(w http.ResponseWriter, r *http.Request, reason string) {
	sub := s.newSubmission(w, r, formatAt(r.URL.Path))
	if !isUpload(r) && !isSendersPath(r.URL.Path) && len(tokensInHeaders(r)) == 0 {
		return
	}
	if r.URL.Path == changeEventsPath {
		sub.severity = catalog.Info
	}
	sub.inspect()
	if !sub.isKnown() && isUpload(r) || sub.caller.Kind == catalog.KindSource || isSendersPath(r.URL.Path) {
		sub.count(intake.BadPath, reason)
	}
}

// countCall counts the refusal of one of Rouse's own routes, if it was an alert that no person
// raised, or was sent by a server or a source that has been deleted.
func (sub *submission) countCall(problem *huma.ErrorModel) {
	isRaise := sub.r.Pattern == http.MethodPost+" "+raisePath
	switch {
	case isRaise && sub.caller.Kind != catalog.KindUser:
	case isDeleted(sub.failure) && isUpload(sub.r):
		sub.severity = sub.severityOfCall()
	default:
		return
	}
	reason := problem.Detail
	if len(problem.Errors) > 0 {
		reason += ": " + problem.Errors[0].Location + ": " + problem.Errors[0].Message
	}
	sub.count(causeOf(sub.failure, problem.Status), reason)
}

// severityOfCall is that of a deleted sender's call. Most calls of an agent only ask for work
// or say that all is well, and whoever retires a server must not be woken by those.
func (sub *submission) severityOfCall() catalog.Severity {
	var result protocol.CheckResult
	_ = json.Unmarshal(sub.body, &result) // Any other body has no status.
	if sub.caller.Kind == catalog.KindServer && result.Status != protocol.Fail && !strings.HasPrefix(sub.r.URL.Path, "/v1/reactions/") {
		return catalog.Warning
	}
	return catalog.Critical
}

// countRefusedCalls sees every answer of Rouse's own routes, also those of their validation.
func countRefusedCalls(ctx huma.Context, _ string, answer any) (any, error) {
	if problem, ok := answer.(*huma.ErrorModel); ok {
		submissionOf(ctx.Context()).countCall(problem)
	}
	return answer, nil
}
