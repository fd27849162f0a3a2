package overview

import (
	"time"

	"golang.org/x/sync/errgroup"

	"rouse/shared/console/startpages"
	"rouse/shared/console/web"
	"rouse/shared/engine/processes"
	"rouse/shared/oncall"
)

// mine is what concerns the reader.
type mine struct {
	// Now are their shifts that are under way, and Next is the first to come, or nil.
	Now                 []duty
	Next                *oncall.Duty
	Waiting, InProgress alertCard
	Tasks               []*processes.Task
	MoreTasks           bool
	SetUpUnfinished     bool
}

// A duty is Endless if it goes on past what is looked at.
type duty struct {
	oncall.Duty
	Endless bool
}

// read leaves the alerts to the overview's one pass over them.
func (m *mine) read(req *web.Request, reading *errgroup.Group) {
	reading.Go(func() error {
		duties, err := req.Engine.Schedules.OwnDuties(req.Ctx, req.Caller)
		now := req.Now()
		for _, d := range duties {
			if d.From.After(now) {
				m.Next = &d
				break
			}
			m.Now = append(m.Now, duty{d, d.To.Sub(now) >= oncall.Horizon-24*time.Hour})
		}
		return err
	})
	reading.Go(func() error {
		tasks, err := req.Engine.Processes.Tasks(req.Ctx, req.Caller)
		m.Tasks, m.MoreTasks = tasks[:min(len(tasks), sideRows)], len(tasks) > sideRows
		return err
	})
	reading.Go(func() (err error) {
		m.SetUpUnfinished, err = startpages.Unfinished(req)
		return err
	})
}
