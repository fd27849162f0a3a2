package access

import "rouse/shared/catalog"

// naming returns what the caller lacks for the references that a change adds: sources
// to raise alerts on, and queues or servers to give work to.
func (r *review) naming(change catalog.Change) (lacks []missingPrivileges) {
	checked := map[catalog.Ref]bool{}
	for _, ref := range targetsOf(change.Before) {
		checked[ref] = true
	}
	for _, ref := range targetsOf(change.After) {
		target := r.After.Get(ref)
		switch {
		case checked[ref]:
		case ref.Kind == catalog.KindSource:
			lacks = append(lacks, r.after.need(target, "it raises alerts on "+r.after.name(target), catalog.AlertRaise)...)
		default:
			lacks = append(lacks, r.after.need(target, "it gives work to "+r.after.name(target), ref.Kind.Privilege(catalog.VerbView))...)
		}
		checked[ref] = true
	}
	return lacks
}

// targetsOf leaves out the servers of scripts, which need more than View.
func targetsOf(definition catalog.Definition) (refs []catalog.Ref) {
	switch d := definition.(type) {
	case *catalog.Heartbeat:
		refs = append(refs, Source(d.Source).Ref())
	case *catalog.Process:
		for _, step := range d.Steps() {
			switch {
			case step.OperatorMessage != nil:
				refs = append(refs, Source(step.OperatorMessage.Source).Ref())
			case step.Queue != "":
				refs = append(refs, catalog.Ref{Kind: catalog.KindQueue, Name: step.Queue})
			case step.Server != "" && step.Type() == catalog.TaskActivity:
				refs = append(refs, Server(step.Server).Ref())
			}
		}
	}
	return refs
}
