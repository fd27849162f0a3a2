package catalog

import (
	"strings"
	"time"

	"rouse/shared/text"
)

// A loop is stages that can lead back to the first, which is the first by name.
type loop []*Escalation

// maxLoopSteps bounds the search, since expressions let a stage lead to many.
const maxLoopSteps = 2_000_000

// A loopSearch finds the loops that come round sooner than the pause allows.
type loopSearch struct {
	pause   time.Duration
	leadsTo map[*Escalation][]*Escalation
	steps   int
	path    loop
	soonest map[*Escalation]time.Duration // from the start of the path
}

// shortLoops returns one for each stage that is the first of any, and whether it tried them all.
func (c *Catalog) shortLoops() (loops []loop, complete bool) {
	s := &loopSearch{pause: c.Settings().ResendPause(), leadsTo: map[*Escalation][]*Escalation{}}
	returnedTo := map[*Escalation]bool{}
	for _, name := range c.names[KindEscalation] {
		stage := c.Escalation(name)
		for _, successor := range stage.successors() {
			if next := c.Escalation(successor); next != nil {
				s.leadsTo[stage] = append(s.leadsTo[stage], next)
				returnedTo[next] = returnedTo[next] || next.Name <= stage.Name
			}
		}
	}
	for _, name := range c.names[KindEscalation] {
		if first := c.Escalation(name); returnedTo[first] {
			s.path, s.soonest = nil, map[*Escalation]time.Duration{}
			closed := s.closes(first, 0)
			if closed {
				loops = append(loops, s.path)
			}
		}
	}
	return loops, s.steps <= maxLoopSteps
}

// closes extends the path by a stage, and on from there until it is a short loop.
func (s *loopSearch) closes(stage *Escalation, elapsed time.Duration) bool {
	elapsed += stage.Wait()
	s.steps++
	if soonest, seen := s.soonest[stage]; elapsed >= s.pause || seen && soonest <= elapsed || s.steps > maxLoopSteps {
		return false
	}
	s.soonest[stage], s.path = elapsed, append(s.path, stage)
	for _, next := range s.leadsTo[stage] {
		closed := next == s.path[0]
		if !closed && next.Name > s.path[0].Name {
			closed = s.closes(next, elapsed)
		}
		if closed {
			return true
		}
	}
	s.path = s.path[:len(s.path)-1]
	return false
}

func (l loop) warning(pause time.Duration) string {
	var round time.Duration
	var names []string
	for _, stage := range l {
		round, names = round+stage.Wait(), append(names, stage.Name)
	}
	return "closes a loop (" + text.Cut(strings.Join(append(names, names[0]), " -> "), 300) + ") of " +
		Duration(round).String() + ", which is slowed to the minResend of " + Duration(pause).String()
}

// shortLoops warns of the loops that the change makes too short or restates.
func (ch change) shortLoops() Problems {
	known := map[string]bool{}
	before, _ := ch.before.shortLoops()
	for _, l := range before {
		known[l.warning(ch.before.Settings().ResendPause())] = true
	}
	var warnings Problems
	after, complete := ch.after.shortLoops()
	if !complete {
		warnings = generalProblem("there are too many ways through the stages to try them all; some loops may be shorter than minResend")
	}
	for _, l := range after {
		warning := l.warning(ch.after.Settings().ResendPause())
		closing, restated := l[len(l)-1], false
		for _, stage := range l {
			if ch.written[stage.Ref()] != nil {
				closing, restated = stage, true
			}
		}
		if restated || !known[warning] {
			doc := ch.document(closing)
			warnings = append(warnings, doc.attribute(closing.nextField(doc.Root()).Problem("%s", warning))...)
		}
	}
	return warnings
}
