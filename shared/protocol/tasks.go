package protocol

// A Task is an unfinished activity with the name of its process's definition.
type Task struct {
	Activity
	Definition string `json:"definition"`
}

// FinishTaskRequest ends a task that the caller has taken. Repeating it is harmless.
type FinishTaskRequest struct {
	Failed bool   `json:"failed,omitempty" doc:"It could not be done, so it is aborted"`
	Note   string `json:"note,omitempty" doc:"The task's output, which the next activity can read"`
}

// RerunRequest starts a process again.
type RerunRequest struct {
	Key string `json:"key,omitempty" doc:"A repeated key returns the first process"`
}
