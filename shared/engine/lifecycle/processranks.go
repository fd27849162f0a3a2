package lifecycle

import (
	"strings"

	"rouse/shared/engine/records"
	"rouse/shared/process"
)

// A ProcessRank is what the list of processes says of one, so that a filter passes over it
// without reading it. The names are given by NameMark.
type ProcessRank struct {
	ID string
	// State is empty for a process from before storage format 5, of which only the id is known.
	State                   process.State
	Definition, Application string
	servers                 string
}

// A rank has room for so many servers, and has manyServers in place of more.
const (
	maxRankedServers = 16
	manyServers      = "*"
)

// MayHaveServer reports whether the one with the mark can be among the process's servers.
func (r ProcessRank) MayHaveServer(mark string) bool {
	return r.servers == manyServers || strings.Contains(r.servers, mark)
}

// NameMark stands for a name in a rank, which has no room for several whole ones.
func NameMark(name string) string { return records.Digest(name)[:8] }

func processRank(p *process.Process) string {
	var servers []string
	for _, server := range p.Servers() {
		servers = append(servers, NameMark(server))
	}
	if len(servers) > maxRankedServers {
		servers = []string{manyServers}
	}
	return strings.Join([]string{p.ID, string(p.State), NameMark(p.Definition), NameMark(p.Application), strings.Join(servers, ".")}, "/")
}

// ParseProcessRank reads a rank of ProcessList.
func ParseProcessRank(rank string) ProcessRank {
	parts := strings.Split(rank, "/")
	if len(parts) != 5 {
		return ProcessRank{ID: parts[0]}
	}
	return ProcessRank{parts[0], process.State(parts[1]), parts[2], parts[3], parts[4]}
}

// TakenPrefix starts the ranks, in a work list, of the tasks that a person has taken.
func TakenPrefix(user string) string { return "taken/" + NameMark(user) + "/" }
