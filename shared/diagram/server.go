package diagram

import (
	"slices"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/expression"
)

// server draws each check with its reaction and its source, and the chains from there.
func (b *builder) server(server *catalog.Server) {
	box, sources := b.definition(server.Ref()), b.Catalog.SourcesOf(catalog.SourceCheck)
	var reached []catalog.Ref
	checks := b.Catalog.ChecksOf(server)
	for i := 0; i < len(checks) && !b.truncated; i++ {
		check, holder := &checks[i], box
		if set := b.setOf(server, check.Name); set != nil {
			holder = b.definition(set.Ref())
			b.connect(edge{from: box, to: holder})
			if b.hides(set.Ref()) {
				continue
			}
		}
		checkBox := b.add("check "+check.Name, describeCheck(check))
		label := "fails"
		b.connect(edge{from: holder, to: checkBox})
		if reaction := b.Catalog.Process(check.Reaction); reaction != nil {
			b.connect(edge{from: checkBox, to: b.definition(reaction.Ref()), label: label})
			if reaction.Repairs() {
				label = "still fails"
			}
		}
		unknown := []string{"details"}
		failure, err := catalog.CheckAlertAt(server, check, time.Time{})
		if err != nil {
			unknown = append(unknown, "summary", "data") // They depend on the time.
		}
		reached = append(reached, b.route(edge{from: checkBox, label: label}, sources, failure, nobodyIsTold, unknown...)...)
	}
	lost := expression.Alert{Server: server.Name, Labels: server.Labels, Severity: string(catalog.Critical), State: "LOST"}
	reached = append(reached, b.route(edge{from: box, label: "agent lost"}, b.Catalog.SourcesOf(catalog.SourceServer), lost, "the fallback address", "details")...)
	b.drawForward(reached...)
}

// setOf returns the set from which a server has a check, or nil for its own.
func (v View) setOf(server *catalog.Server, check string) *catalog.CheckSet {
	for _, name := range server.CheckSets {
		set := v.Catalog.CheckSet(name)
		if server.Check(check) == nil && slices.ContainsFunc(set.Checks, func(c catalog.Check) bool { return c.Name == check }) {
			return set
		}
	}
	return nil
}

// route draws e to each source that could take the alert, and returns them. A
// condition on the time or on an unknown variable cannot be evaluated beforehand.
func (b *builder) route(e edge, sources []*catalog.Source, alert expression.Alert, otherwise string, unknown ...string) (reached []catalog.Ref) {
	label := e.label
	for _, source := range sources {
		holds, err := source.When.Holds(alert)
		e.dashed = err != nil || source.When.Reads(unknown...)
		if !e.dashed && !holds {
			continue
		}
		e.to = b.definition(source.Ref())
		reached = append(reached, source.Ref())
		if !e.dashed {
			b.connect(e)
			return reached
		}
		b.connect(edge{e.from, e.to, label, true})
		e.label = "otherwise"
	}
	b.connect(edge{from: e.from, to: b.end(otherwise), label: e.label})
	return reached
}
