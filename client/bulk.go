package client

import (
	"context"
	"net/url"

	"rouse/shared/protocol"
)

func (q AlertQuery) question(action string) protocol.BulkQuestion {
	values := q.addTo(url.Values{})
	return protocol.BulkQuestion{Action: action, Match: protocol.AlertSelection{
		State: q.State, Grouped: q.Grouped, Members: q.Members, Team: q.Team, Source: q.Source, Severity: q.Severity, Mine: q.Mine, Search: q.Search,
		Label: values["label"], Since: values.Get("since"), Until: values.Get("until"),
	}}
}

// PreviewMatching counts what AnswerMatching would take. The action is acknowledge or resolve.
func (c *Client) PreviewMatching(ctx context.Context, action string, query AlertQuery) (protocol.BulkPreview, error) {
	return postIdempotentIf[protocol.BulkPreview](ctx, c, route("alerts", "bulk", "preview"), query.question(action), true)
}

// AnswerMatching does one step of an action on the alerts that a query selected when it was
// previewed. cursor is empty at first, and then the Next of the step before, until that is empty.
func (c *Client) AnswerMatching(ctx context.Context, action string, query AlertQuery, asOf, cursor string) (protocol.BulkStep, error) {
	return post[protocol.BulkStep](ctx, c, route("alerts", "bulk"), protocol.BulkRequest{BulkQuestion: query.question(action), AsOf: asOf, Cursor: cursor})
}
