package processpages

import (
	"net/url"
	"slices"

	"rouse/shared/catalog"
	"rouse/shared/console/editing"
	"rouse/shared/console/web"
	"rouse/shared/engine/definitions"
	"rouse/shared/engine/processes"
	"rouse/shared/text"
)

// maxNamedMembers is how many members the list names for each queue.
const maxNamedMembers = 6

// A queueRow is the data of the templates "queue-state" and "queue-buttons".
type queueRow struct {
	*processes.Queue
	Definition          *catalog.Queue
	MayHold, MayRelease bool
	Back                string
}

func queueRowOf(req *web.Request, view definitions.View, queue *processes.Queue) queueRow {
	row := queueRow{Queue: queue, Definition: &catalog.Queue{}, Back: req.HTTP.URL.RequestURI()}
	if defined, ok := view.Find(catalog.Ref{Kind: catalog.KindQueue, Name: queue.Name}).(*catalog.Queue); ok {
		row.Definition = defined
	}
	row.MayHold = req.Caller.Has(catalog.QueueHold, row.Definition.Application)
	row.MayRelease = req.Caller.Has(catalog.QueueRelease, row.Definition.Application)
	return row
}

// Members names the first of its servers and users.
func (r queueRow) Members() string {
	return text.JoinAtMost(slices.Concat(r.Definition.Servers, r.Definition.Users), maxNamedMembers, ", ")
}

// Uncounted reports that it has more work than was counted.
func (r queueRow) Uncounted() bool { return r.Open >= processes.MaxCountedWork }

// Home is the page of its definition.
func (r queueRow) Home() string {
	return editing.HomeOf(catalog.Ref{Kind: catalog.KindQueue, Name: r.Name})
}

type queuesPage struct {
	Tasks    []*processes.Task
	MayList  bool
	Queues   []queueRow
	NewQueue string
	Pager    web.Pager
}

// MoreTasks reports that the person has more than are listed.
func (p queuesPage) MoreTasks() bool { return len(p.Tasks) >= processes.MaxTasks }

func listQueues(req *web.Request) (err error) {
	page := queuesPage{MayList: req.May(catalog.KindQueue.Privilege(catalog.VerbView))}
	if page.Tasks, err = req.Engine.Processes.Tasks(req.Ctx, req.Caller); err != nil {
		return err
	}
	if req.May(catalog.KindQueue.Privilege(catalog.VerbCreate)) {
		page.NewQueue = editing.KindPageOf(catalog.KindQueue).NewPath()
	}
	if !page.MayList {
		return req.Show("Queues", "queues", page)
	}
	queues, err := req.Engine.Processes.Queues(req.Ctx, req.Caller, req.Paging())
	if err != nil {
		return err
	}
	view, err := editing.ViewOf(req)
	if err != nil {
		return err
	}
	for _, queue := range queues.Items {
		page.Queues = append(page.Queues, queueRowOf(req, view, queue))
	}
	page.Pager = req.Pager(queues.Next)
	return req.Show("Queues", "queues", page)
}

func showQueue(req *web.Request) error {
	work, err := req.Engine.Processes.QueueWork(req.Ctx, req.Caller, req.HTTP.PathValue("name"), req.Paging())
	if err != nil {
		return err
	}
	view, err := editing.ViewOf(req)
	if err != nil {
		return err
	}
	return req.Show(work.Queue.Name, "queue", struct {
		Queue queueRow
		Work  []*processes.Task
		Pager web.Pager
	}{queueRowOf(req, view, work.Queue), work.Items, req.Pager(work.Next)})
}

func holdQueue(req *web.Request) error {
	name, hold, back := req.HTTP.PathValue("name"), req.Field("do") != "release", req.Field("back")
	if back == "" {
		back = queuesPath + "/" + url.PathEscape(name)
	}
	queue, err := req.Engine.Processes.HoldQueue(req.Ctx, req.Caller, name, hold)
	switch {
	case err != nil:
		return req.Failed(back, err)
	case queue.Unchanged && hold:
		return req.Warned(back, "%s was held already.", name)
	case queue.Unchanged:
		return req.Warned(back, "%s was not held.", name)
	case hold:
		return req.Done(back, "Held %s. What has started goes on, and nothing else starts.", name)
	case queue.Standby:
		return req.Warned(back, "Released %s, but it offers no work while the engine is in STANDBY.", name)
	}
	return req.Done(back, "Released %s.", name)
}
