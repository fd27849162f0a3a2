package alert

import (
	"maps"
	"slices"
)

// Clone returns a copy of a stored alert that shares nothing which can change.
func (a *Alert) Clone() *Alert {
	c := *a
	c.Labels, c.Links = maps.Clone(a.Labels), slices.Clone(a.Links)
	c.Question.Replies, c.Started = slices.Clone(a.Question.Replies), slices.Clone(a.Started)
	c.Chain.Recent, c.Chain.Visited = maps.Clone(a.Chain.Recent), slices.Clone(a.Chain.Visited)
	c.Chain.Scripts, c.Chain.Steps = slices.Clone(a.Chain.Scripts), slices.Clone(a.Chain.Steps)
	c.Log.Kinds, c.Log.Reopened = slices.Clone(a.Log.Kinds), slices.Clone(a.Log.Reopened)
	c.Log.Unpaged = slices.Clone(a.Log.Unpaged)
	c.Outcome.For, c.Silencing.Others = slices.Clone(a.Outcome.For), slices.Clone(a.Silencing.Others)
	part := &c.Inhibiting.Listing.Part
	part.CauseIn, part.EffectIn = slices.Clone(part.CauseIn), slices.Clone(part.EffectIn)
	c.Recipients = slices.Clone(a.Recipients)
	for i := range c.Recipients {
		c.Recipients[i].Delivery.Done = slices.Clone(c.Recipients[i].Delivery.Done)
		c.Recipients[i].Notice.Done = slices.Clone(c.Recipients[i].Notice.Done)
	}
	return &c
}
