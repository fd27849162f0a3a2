package chainpages

import (
	"slices"

	"rouse/shared/catalog"
	"rouse/shared/console/editing"
	"rouse/shared/engine/definitions"
)

// An outline is a saved chain, for reading. It is the data of the template "chain".
type outline struct {
	Steps []step
	// From is what sends alerts to the first stage.
	From links
	Ending
}

// First is the stage that gives the chain its name.
func (o outline) First() *catalog.Escalation { return o.Steps[0].Escalation }

type step struct {
	*catalog.Escalation
	Pages []link
	// Shared is what else sends alerts to a stage after the first.
	Shared links
}

// An Ending is what follows the last stage of an outline. If it is empty, nothing does.
type Ending struct {
	// BackTo is the number of the stage that a loop returns to.
	BackTo int
	// Onward is the stage that follows, or else those that Expression spells out.
	Onward     []link
	Expression string
	// Open says that the expression can give other names too.
	Open bool
}

// A link names something, with its page if the caller may open that.
type link struct{ Text, Home string }

// namedLinks is how many definitions are named where many may refer to a stage.
const namedLinks = 5

// links is the data of the template "links".
type links struct {
	Named  []link
	More   int
	Hidden bool
}

// Any reports whether there is one.
func (l links) Any() bool { return len(l.Named) > 0 || l.Hidden }

func linksOf(referrers definitions.Referrers) links {
	l := links{Hidden: referrers.Hidden, More: max(0, len(referrers.Refs)-namedLinks)}
	for _, ref := range referrers.Refs[:len(referrers.Refs)-l.More] {
		l.Named = append(l.Named, link{ref.Name, editing.HomeOf(ref)})
	}
	return l
}

func linkTo(view definitions.View, ref catalog.Ref, text string) link {
	if view.Find(ref) == nil {
		return link{Text: text}
	}
	return link{text, editing.HomeOf(ref)}
}

func stageRef(name string) catalog.Ref { return catalog.Ref{Kind: catalog.KindEscalation, Name: name} }

func outlineOf(view definitions.View, chain definitions.Chain) outline {
	var names []string
	for _, stage := range view.Chain(chain[0]) {
		names = append(names, stage.Name)
	}
	o := outline{From: linksOf(view.LeadingTo(names[0], names)), Ending: endingOf(view, chain)}
	for i, stage := range chain {
		s := step{Escalation: stage}
		for _, address := range stage.Address {
			s.Pages = append(s.Pages, recipientLink(view, address))
		}
		if i > 0 {
			s.Shared = linksOf(view.LeadingTo(stage.Name, names))
		}
		o.Steps = append(o.Steps, s)
	}
	return o
}

func endingOf(view definitions.View, chain definitions.Chain) Ending {
	last := chain.Last()
	e, names := Ending{Expression: last.NextExpression.String()}, []string{last.Next}
	if e.Expression != "" {
		names, e.Open = last.NextExpression.CandidateNames()
	} else if e.BackTo = chain.Index(last.Next) + 1; e.BackTo > 0 {
		return e
	}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == "" }) {
		e.Onward = append(e.Onward, linkTo(view, stageRef(name), name))
	}
	return e
}
