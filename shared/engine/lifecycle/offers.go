package lifecycle

import (
	"strings"

	"rouse/shared/catalog"
	"rouse/shared/process"
	"rouse/shared/session"
	"rouse/shared/store"
)

// The ranks in a work list. A queue's also has its ACTIVE activities, to count them.
const (
	OfferedPrefix = "offered/"
	startedPrefix = "started/"
)

// rankOf spells an offer out, so that a sync passes over others' work without reading it.
func rankOf(o session.Offer) string {
	return OfferedPrefix + o.Activity + "/" + string(o.Type) + "/" + o.Application
}

// OfferAt returns the offer that a member of a place's work list spells out.
func OfferAt(place catalog.Ref, member store.Member) session.Offer {
	activity, rest, _ := strings.Cut(strings.TrimPrefix(member.Rank, OfferedPrefix), "/")
	kind, application, _ := strings.Cut(rest, "/")
	return session.Offer{Activity: activity, Place: place, Type: catalog.ActivityType(kind), Application: application}
}

// PlaceDeleted is the ending of an activity whose server or queue has been deleted.
func PlaceDeleted(place catalog.Ref) process.Ending {
	return process.Ending{State: process.Aborted, Reason: place.String() + " was deleted"}
}
