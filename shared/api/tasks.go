package api

import (
	"context"
	"net/http"

	"rouse/shared/access"
	"rouse/shared/engine/processes"
	"rouse/shared/engine/records"
	"rouse/shared/protocol"
)

func (h processRoutes) registerTasks(s *server) {
	route(s, http.MethodGet, "/v1/tasks", "List your tasks",
		func(ctx context.Context, caller access.Caller, _ *struct{}) (protocol.Page[protocol.Task], error) {
			tasks, err := h.processes.Tasks(ctx, caller)
			return pageOf(records.Page[*processes.Task]{Items: tasks}, taskView), err
		})
	route(s, http.MethodPost, "/v1/tasks/{id}/take", "Take a task",
		func(ctx context.Context, caller access.Caller, in *byID) (protocol.Task, error) {
			return viewed(taskView)(h.processes.TakeTask(ctx, caller, in.ID))
		})
	route(s, http.MethodPost, "/v1/tasks/{id}/return", "Give a task back",
		func(ctx context.Context, caller access.Caller, in *byID) (protocol.Task, error) {
			return viewed(taskView)(h.processes.ReturnTask(ctx, caller, in.ID))
		})
	route(s, http.MethodPost, "/v1/tasks/{id}/finish", "Finish a task",
		func(ctx context.Context, caller access.Caller, in *bodyByID[protocol.FinishTaskRequest]) (protocol.Task, error) {
			return viewed(taskView)(h.processes.FinishTask(ctx, caller, in.ID, in.Body.Failed, in.Body.Note))
		})
	route(s, http.MethodGet, "/v1/queues/{name}/work", "List the unfinished activities of a queue",
		func(ctx context.Context, caller access.Caller, in *queueWorkQuery) (protocol.Page[protocol.Task], error) {
			work, err := h.processes.QueueWork(ctx, caller, in.Name, in.selected())
			return pageOf(work.Page, taskView), err
		})
}

type queueWorkQuery struct {
	Paging
	Name string `path:"name"`
}

func taskView(task *processes.Task) protocol.Task {
	view := protocol.Task{Activity: activityView(task.Activity), Definition: task.Of.Definition}
	if task.Mine {
		view.Parameters = task.Of.Parameters
	}
	return view
}
