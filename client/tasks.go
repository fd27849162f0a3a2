package client

import (
	"context"
	"net/http"

	"rouse/shared/protocol"
)

// Tasks lists those that the token's user has taken, and then those on offer to them. A program
// takes its tasks through a Session instead.
func (c *Client) Tasks(ctx context.Context) (protocol.Page[protocol.Task], error) {
	return get[protocol.Page[protocol.Task]](ctx, c, route("tasks"), nil)
}

// TakeTask makes a task the user's own.
func (c *Client) TakeTask(ctx context.Context, id string) (protocol.Task, error) {
	return call[protocol.Task](ctx, c, http.MethodPost, route("tasks", id, "take"))
}

// ReturnTask offers a task that a person has taken to the others again.
func (c *Client) ReturnTask(ctx context.Context, id string) (protocol.Task, error) {
	return call[protocol.Task](ctx, c, http.MethodPost, route("tasks", id, "return"))
}

// FinishTask ends a task that the user has taken.
func (c *Client) FinishTask(ctx context.Context, id string, request protocol.FinishTaskRequest) (protocol.Task, error) {
	return postIdempotentIf[protocol.Task](ctx, c, route("tasks", id, "finish"), request, true)
}

// QueueWork lists the unfinished activities of a queue, oldest first.
func (c *Client) QueueWork(ctx context.Context, name string, paging Paging) (protocol.Page[protocol.Task], error) {
	return get[protocol.Page[protocol.Task]](ctx, c, route("queues", name, "work"), paging.query())
}
