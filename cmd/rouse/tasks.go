package main

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"rouse/client"
	"rouse/cmd/rouse/internal/screen"
	"rouse/shared/protocol"
)

func newTask() *cobra.Command {
	return commandGroup("task", "Take and finish the tasks of processes",
		newTaskList(),
		idCommand(&cobra.Command{
			Use:   "take ID",
			Short: "Take a task, so that nobody else does it",
			Long: `Take a task, so that nobody else does it.

It stays yours until you finish it or give it back, or until its timeout passes.`,
		}, method((*client.Client).TakeTask), drawTask),
		newTaskFinish(),
		idCommand(&cobra.Command{
			Use:   "return ID",
			Short: "Give a task back, for someone else to take",
			Long: `Give a task back, for someone else to take.

To do that with another person's task, you need the privilege Process.Abort.`,
		}, method((*client.Client).ReturnTask), drawTask),
	)
}

func newTaskList() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List your tasks",
		Long: `List your tasks.

Those that you have taken come first, and then those that you could take, up to
100 in all.`,
		Args: arguments,
	}
	list := &listing{output: addOutput(cmd)}
	cmd.RunE = connected(func(ctx context.Context, engine *client.Client, _ []string) error {
		read := func(ctx context.Context, _ client.Paging) (protocol.Page[protocol.Task], error) {
			return engine.Tasks(ctx)
		}
		return showList(ctx, list, read, "No task waits for you.", drawTasks)
	})
	return cmd
}

func newTaskFinish() *cobra.Command {
	var request protocol.FinishTaskRequest
	cmd := idCommand(&cobra.Command{
		Use:   "finish ID",
		Short: "Finish a task that you have taken",
		Long: `Finish a task that you have taken.

The process goes on by the task's onComplete or, with --failed, by its onAbort.`,
		Example: `  rouse task finish 01JB3F8Z5W4T0M9Q7XKD2C6RHE-1 --note "tape 14 is in"`,
	}, func(ctx context.Context, engine *client.Client, id string) (protocol.Task, error) {
		return engine.FinishTask(ctx, id, request)
	}, drawTask)
	cmd.Flags().StringVar(&request.Note, "note", "", "keep `TEXT` as the task's output")
	cmd.Flags().BoolVar(&request.Failed, "failed", false, "say that it could not be done")
	return cmd
}

func drawTasks(s *screen.Screen, tasks []protocol.Task) {
	screen.Table(s, screen.Row{"ID", "STATE", "DEFINITION", "QUEUE", "OFFERED", "TAKEN BY", "WORK"}, tasks, func(task protocol.Task) screen.Row {
		return screen.Row{
			task.ID, task.State, task.Definition, task.Queue, screen.Relative(task.OfferedAt),
			cmp.Or(task.User, task.Session), cmp.Or(task.Task, task.Name),
		}
	})
}

func drawTask(s *screen.Screen, task protocol.Task) {
	drawActivity(s, task.Activity)
	drawSection(s, "Parameters", strings.Join(assignments(task.Parameters), "\n"))
}
