package setuppages

import (
	"rouse/shared/catalog"
	"rouse/shared/console/editing"
	"rouse/shared/console/web"
	"rouse/shared/engine/heartbeats"
)

type watched struct {
	*catalog.Heartbeat
	Now *heartbeats.Heartbeat
}

// Tone is the colour of its state.
func (w watched) Tone() string {
	return map[string]string{"DOWN": "bad", "UP": "good", "RUNNING": "info", "NEW": "plain"}[w.Now.Status()]
}

func withStates(req *web.Request, defined ...catalog.Definition) (all []watched, err error) {
	states, err := req.Engine.Heartbeats.StatesOf(req.Ctx, req.Caller, defined)
	for i := range states {
		all = append(all, watched{defined[i].(*catalog.Heartbeat), &states[i]})
	}
	return all, err
}

func listHeartbeats(req *web.Request) error {
	listing, found, err := editing.ListKind[catalog.Definition](req, catalog.KindHeartbeat)
	if err != nil {
		return err
	}
	rows, err := withStates(req, found...)
	if err != nil {
		return err
	}
	return req.Show(listing.Title, "heartbeats", editing.ListPage[watched]{Listing: listing, Rows: rows})
}

func showHeartbeat(req *web.Request, s *editing.Subject) error {
	found, err := withStates(req, s.Definition)
	if err != nil {
		return err
	}
	return req.Show(s.Name, "heartbeat", struct {
		Subject *editing.Subject
		Watched watched
	}{s, found[0]})
}

func rotateHeartbeat(req *web.Request, s *editing.Subject) error {
	q := web.Question{
		Title: "Replace the URL of " + s.Name + "?", Button: "Replace it", Cancel: s.Home,
		Lines: []string{"The old URL stops working for good. Until the job has the new one, its pings are missed, and that raises an alert."},
	}
	if !req.Confirmed(q) {
		return req.Ask(q)
	}
	if _, err := req.Engine.Heartbeats.Rotate(req.Ctx, req.Caller, s.Name); err != nil {
		return req.Failed(s.Home, err)
	}
	return req.Done(s.Home, "%s has a new URL.", s.Name)
}
