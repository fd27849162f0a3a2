package process

import "slices"

// Visit notes that an activity was offered to a server or taken by it, and says whether that is news.
func (p *Process) Visit(server string) bool {
	if server == "" || slices.Contains(p.Visited, server) {
		return false
	}
	p.Visited = append(p.Visited, server)
	return true
}

// Servers returns the one that the process was started for, and those that its activities went to.
func (p *Process) Servers() []string {
	all := Process{Visited: slices.Clone(p.Visited)}
	all.Visit(p.Server)
	all.Visit(p.Pin.Server)
	return all.Visited
}

// Host returns the server that the activity is offered to, or that took it from a queue, or "".
func (a *Activity) Host() string {
	if a.Server != "" {
		return a.Server
	}
	return a.Member
}
