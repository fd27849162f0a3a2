package access

import (
	"encoding/json"

	"rouse/shared/catalog"
)

// remapping checks a change to how a source reads its senders. A mapping chooses the labels and the
// responders by which alerts are routed, and what resolves them, so it speaks with the source's token.
func (r *review) remapping(change catalog.Change) []missingPrivileges {
	before, wasSource := change.Before.(*catalog.Source)
	after, isSource := change.After.(*catalog.Source)
	if !wasSource || !isSource || encodedMapping(before) == encodedMapping(after) {
		return nil // A new source has no senders until someone makes its token.
	}
	rights := tokenRights[catalog.KindSource]
	lacks := r.after.need(after, "its mapping decides what its senders say", rights...)
	for _, path := range r.After.Paths(after) {
		if path.Team != nil && path.Application() != after.Application {
			lacks = withPlaces(lacks, r.after.need(path.Team, "its mapping decides which alerts go to "+r.after.name(path.Team), rights...))
		}
	}
	return lacks
}

func encodedMapping(source *catalog.Source) string {
	encoded, _ := json.Marshal(source.Mapping) // It has been stored this way.
	return string(encoded)
}
