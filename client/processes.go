package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"time"

	"rouse/shared/protocol"
)

// lastStartPause ends the exponential backoff between tries to start a process.
const lastStartPause = 4 * time.Second

// React starts a reaction of type Any. If the answer is lost, it asks again for
// some seconds. A request without a key is given one, so nothing starts twice.
func (c *Client) React(ctx context.Context, name string, request protocol.ReactionRequest) (protocol.Process, error) {
	request.Key = cmp.Or(request.Key, rand.Text())
	return startProcess(ctx, c, route("reactions", name), request)
}

// Run starts a process, with a key and retries as React does.
func (c *Client) Run(ctx context.Context, request protocol.RunRequest) (protocol.Process, error) {
	request.Key = cmp.Or(request.Key, rand.Text())
	return startProcess(ctx, c, route("processes"), request)
}

// startProcess fails at once if the engine is certainly down, and retries only
// when the process may have started.
func startProcess[Body any](ctx context.Context, c *Client, path string, keyed Body) (protocol.Process, error) {
	process, err := postIdempotentIf[protocol.Process](ctx, c, path, keyed, true)
	if !inDoubt(err) {
		return process, err
	}
	for pause := shortestPause; pause <= lastStartPause; pause *= 2 {
		slept := sleep(ctx, pause)
		if !slept {
			break
		}
		process, err = postIdempotentIf[protocol.Process](ctx, c, path, keyed, true)
		if !inDoubt(err) && !undelivered(err) {
			return process, err
		}
	}
	return process, fmt.Errorf("the process may or may not have started: %w", err)
}

// Process returns a process with its activities' output.
func (c *Client) Process(ctx context.Context, id string) (protocol.Process, error) {
	return get[protocol.Process](ctx, c, route("processes", id), nil)
}

// Processes lists processes, newest first.
func (c *Client) Processes(ctx context.Context, paging Paging) (protocol.Page[protocol.Process], error) {
	return get[protocol.Page[protocol.Process]](ctx, c, route("processes"), paging.query())
}

// A ProcessQuery selects processes. An empty field selects all.
type ProcessQuery struct{ Definition, Server, State string }

// FindProcesses lists the processes that match, newest first. A page may be empty and yet have a next.
func (c *Client) FindProcesses(ctx context.Context, q ProcessQuery, paging Paging) (protocol.Page[protocol.Process], error) {
	query := paging.query()
	for name, value := range map[string]string{"definition": q.Definition, "server": q.Server, "state": q.State} {
		if value != "" {
			query.Set(name, value)
		}
	}
	return get[protocol.Page[protocol.Process]](ctx, c, route("processes"), query)
}

// Rerun starts a process that has ended again, with a key and retries as React does.
func (c *Client) Rerun(ctx context.Context, id string, request protocol.RerunRequest) (protocol.Process, error) {
	request.Key = cmp.Or(request.Key, rand.Text())
	return startProcess(ctx, c, route("processes", id, "rerun"), request)
}

// AbortProcess aborts a process and stops its current activity.
func (c *Client) AbortProcess(ctx context.Context, id string) (protocol.Process, error) {
	return call[protocol.Process](ctx, c, http.MethodPost, route("processes", id, "abort"))
}

// Activity returns one activity with all its output.
func (c *Client) Activity(ctx context.Context, id string) (protocol.Activity, error) {
	return get[protocol.Activity](ctx, c, route("activities", id), nil)
}

// StartActivity claims an activity. It is refused with 409 unless the activity
// is READY and the session ACTIVE.
func (c *Client) StartActivity(ctx context.Context, id string, request protocol.StartRequest) (protocol.Activity, error) {
	return postIdempotentIf[protocol.Activity](ctx, c, route("activities", id, "start"), request, request.Claim != "")
}

// CompleteActivity reports that an activity succeeded.
func (c *Client) CompleteActivity(ctx context.Context, id string, request protocol.FinishRequest) (protocol.Activity, error) {
	return postIdempotentIf[protocol.Activity](ctx, c, route("activities", id, "complete"), request, true)
}

// AbortActivity reports that an activity failed.
func (c *Client) AbortActivity(ctx context.Context, id string, request protocol.FinishRequest) (protocol.Activity, error) {
	return postIdempotentIf[protocol.Activity](ctx, c, route("activities", id, "abort"), request, true)
}
