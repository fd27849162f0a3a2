package chainpages

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"rouse/shared/console/web"
	"rouse/shared/engine/definitions"
)

// A shaper changes the order of a form's stages. It saves nothing.
type shaper struct {
	*chainForm
	view definitions.View
}

// others returns what leads to a stage from outside the form.
func (c shaper) others(stage string) definitions.Referrers {
	return c.view.LeadingTo(stage, slices.Concat(c.keys(), c.deleted))
}

func (c shaper) isShared(i int) bool { return i > 0 && c.others(c.stages[i].Key).Any() }

func (c shaper) chooses(i int) bool { return c.stages[i].field("nextExpression") != "" }

// whyNotSwap says why a stage cannot change places with the one below it, or "".
func (c shaper) whyNotSwap(i int) string {
	switch {
	case i < 0:
		return "It is the first stage."
	case i >= len(c.stages)-1:
		return "It is the last stage."
	case c.isShared(i) || c.isShared(i+1):
		return "It cannot move, as that would reorder stages that another chain uses."
	case c.chooses(i) || c.chooses(i+1):
		return "A stage with an escalation expression keeps its place, as that chooses what follows."
	}
	return ""
}

func (c shaper) whyNotRemove(i int) string {
	switch {
	case len(c.stages) == 1:
		return "A chain needs one stage."
	case i == 0 && c.isShared(1):
		return "The first stage cannot be removed, as a shared stage cannot take its name."
	}
	return ""
}

func (c shaper) whyNotAdd(i int) string {
	switch {
	case c.chooses(i):
		return "No stage can be added after this one, as its escalation expression chooses what follows."
	case len(c.stages) >= definitions.LongestChain:
		return fmt.Sprintf("One page edits at most %d stages.", definitions.LongestChain)
	}
	return ""
}

// do carries out a button, such as "up 2", and returns the index of the stage to look at. It says why
// not, if the button should have been disabled. What it does not know changes nothing.
func (c shaper) do(button string) (focus int, whyNot string) {
	verb, number, _ := strings.Cut(button, " ")
	i, _ := strconv.Atoi(number)
	if i--; i < 0 || i >= len(c.stages) {
		return -1, ""
	}
	var change func(int)
	switch verb {
	case "add":
		focus, whyNot, change = i+1, c.whyNotAdd(i), c.addAfter
	case "up":
		i--
		focus, whyNot, change = i, c.whyNotSwap(i), c.swap
	case "down":
		focus, whyNot, change = i+1, c.whyNotSwap(i), c.swap
	case "remove":
		focus, whyNot, change = max(0, i-1), c.whyNotRemove(i), c.remove
	default:
		return -1, ""
	}
	if whyNot != "" {
		return -1, whyNot
	}
	change(i)
	c.giveTimeToAnswer()
	return focus, ""
}

func (c shaper) addAfter(i int) {
	added := &stageForm{Key: c.newKey(), FilledForm: web.FillForm(url.Values{"delay": {usualDelay}, "next": {c.stages[i].field("next")}})}
	c.stages[i].Values.Set("next", nextBelow)
	c.stages = slices.Insert(c.stages, i+1, added)
}

func exchange(a, b *stageForm, fields ...string) {
	for _, name := range fields {
		a.Values[name], b.Values[name] = b.Values[name], a.Values[name]
	}
}

// swap leaves how the chain ends at its end, and a loop returns to the same place. The first place also
// keeps its name, by which sources, teams and senders know the chain.
func (c shaper) swap(i int) {
	if i == 0 {
		exchange(c.stages[0], c.stages[1], "pages", "address", "during", "timezone", "delay", "nextExpression", "postAlert", "actionSubject")
		return
	}
	c.stages[i], c.stages[i+1] = c.stages[i+1], c.stages[i]
	exchange(c.stages[i], c.stages[i+1], "next")
	opposite := map[string]string{c.stages[i].Key: c.stages[i+1].Key, c.stages[i+1].Key: c.stages[i].Key}
	for _, s := range c.stages {
		if key, moved := opposite[s.field("next")]; moved {
			s.Values.Set("next", key)
		}
	}
}

func (c shaper) remove(i int) {
	if i == 0 {
		c.swap(0)
		i = 1
	}
	gone, heir := c.stages[i], nextItself
	c.stages = slices.Delete(c.stages, i, i+1)
	if i < len(c.stages) {
		heir = c.stages[i].Key
	}
	if before := c.stages[i-1]; before.field("next") == nextBelow {
		before.Values.Set("next", gone.field("next"))
	}
	for _, s := range c.stages {
		if s.field("next") == gone.Key {
			s.Values.Set("next", heir)
		}
	}
	if gone.IsNew() {
		return
	}
	c.removed = append(c.removed, gone.Key)
	if !c.others(gone.Key).Any() {
		c.deleted = append(c.deleted, gone.Key)
	}
}

// giveTimeToAnswer gives a delay to a stage that needed none while it was the last.
func (c shaper) giveTimeToAnswer() {
	for _, s := range c.stages {
		if s.field("delay") == "" && s.field("next") != "" && len(s.addresses()) > 0 {
			s.Values.Set("delay", usualDelay)
		}
	}
}
