package lifecycle

import (
	"strings"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/records"
	"rouse/shared/process"
	"rouse/shared/store"
)

// The ranks in a work list. A queue's also has its ACTIVE activities, to count them.
const (
	OfferedPrefix = "offered/"
	startedPrefix = "started/"
)

// An Offer is all that decides who may take an activity. Its rank in a work list
// spells it out, so that a sync passes over others' work without reading it.
type Offer struct {
	Activity    string
	place       catalog.Ref
	kind        catalog.ActivityType
	application string
}

func offerOf(activity *process.Activity) Offer {
	return Offer{activity.ID(), PlaceOf(activity), activity.Type, activity.Application}
}

func (o Offer) rank() string {
	return OfferedPrefix + o.Activity + "/" + string(o.kind) + "/" + o.application
}

// OfferAt undoes rank.
func OfferAt(place catalog.Ref, member store.Member) Offer {
	activity, rest, _ := strings.Cut(strings.TrimPrefix(member.Rank, OfferedPrefix), "/")
	kind, application, _ := strings.Cut(rest, "/")
	return Offer{activity, place, catalog.ActivityType(kind), application}
}

// IsFor reports whether the caller's sessions may take it.
func (o Offer) IsFor(caller access.Caller, current *records.Revision) bool {
	switch {
	case o.kind == catalog.ScriptActivity && caller.Kind != catalog.KindServer:
		return false
	case o.place.Kind == catalog.KindQueue:
		queue := current.Queue(o.place.Name)
		return queue != nil && queue.Has(caller.Ref())
	case o.place.Kind == catalog.KindServer:
		return caller.Ref() == o.place
	}
	return caller.Has(catalog.SessionOpen, o.application)
}

// MeantFor reports whether the caller's sessions may take an activity. It asks
// the current catalog, so that leaving a queue takes effect at once.
func MeantFor(caller access.Caller, activity *process.Activity, current *records.Revision) bool {
	return activity.ForSessions() && offerOf(activity).IsFor(caller, current)
}

// QueueRef refers to the Queue with the name.
func QueueRef(name string) catalog.Ref { return catalog.Ref{Kind: catalog.KindQueue, Name: name} }

// PlaceOf returns whose sessions an activity is offered to; zero for every user's.
func PlaceOf(activity *process.Activity) catalog.Ref {
	switch {
	case activity.Queue != "":
		return QueueRef(activity.Queue)
	case activity.Server != "":
		return access.Server(activity.Server).Ref()
	}
	return catalog.Ref{}
}

// PlaceDeleted is the ending of an activity whose server or queue has been deleted.
func PlaceDeleted(place catalog.Ref) process.Ending {
	return process.Ending{State: process.Aborted, Reason: place.String() + " was deleted"}
}
