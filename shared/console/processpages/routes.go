// Package processpages runs processes, follows them, and shows their queues and tasks.
package processpages

import (
	"rouse/shared/console/web"
)

const (
	processesPath = "/processes"
	queuesPath    = "/queues"
	tasksPath     = "/tasks"
)

// Routes adds the pages of processes, of their definitions, and of queues and tasks.
func Routes(site *web.Site) {
	reactionRoutes(site)
	site.LivePage("GET /processes", listProcesses)
	site.LivePage("GET /processes/{id}", showProcess)
	site.Page("POST /processes/{id}/abort", abortProcess)
	site.Page("POST /processes/{id}/rerun", rerunProcess)

	site.LivePage("GET /queues", listQueues)
	site.LivePage("GET /queues/{name}", showQueue)
	site.Page("POST /queues/{name}", holdQueue)
	site.LivePage("GET /tasks/{id}", func(req *web.Request) error { return showTask(req, nil) })
	site.Page("POST /tasks/{id}", workOnTask)
}

// whyNot is a refusal as the sentence beside a disabled button, or "" for none.
func whyNot(req *web.Request, err error) string {
	if err == nil {
		return ""
	}
	return req.Explain(err).Lines[0]
}
