package diagram

import (
	"strings"

	"rouse/shared/catalog"
	"rouse/shared/expression"
)

// process draws the activities and their routers. An activity with no onAbort
// aborts its process, which is too common to draw.
func (b *builder) process(process *catalog.Process) {
	b.connect(edge{from: b.definition(process.Ref()), to: b.activity(process, process.First().Name)})
	for _, step := range process.Steps() {
		box := b.activity(process, step.Name)
		if step.OnComplete.IsZero() {
			b.connect(edge{from: box, to: b.end("completed")})
		}
		b.router(process, edge{from: box, label: "completes"}, step.OnComplete)
		b.router(process, edge{from: box, label: "aborts"}, step.OnAbort)
	}
}

func (b *builder) router(process *catalog.Process, e edge, router expression.Text) {
	_, fixed := router.Literal()
	e.dashed = !fixed
	c := choiceOf(router)
	for _, name := range c.names {
		e.to = b.activity(process, name)
		b.connect(e)
	}
	if c.open {
		e.to = b.add("open", node{role: roleOpen, title: "any activity that it names"})
		b.connect(e)
	}
}

func (b *builder) activity(process *catalog.Process, name string) int {
	if strings.EqualFold(name, catalog.AbortRoute) {
		return b.end("aborted")
	}
	step := process.Step(name)
	if step == nil {
		return b.add("activity "+name, node{role: roleOpen, caption: "does not exist", title: name})
	}
	return b.add("activity "+name, b.describeActivity(step))
}
