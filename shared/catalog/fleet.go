package catalog

import (
	"slices"
	"strings"

	"rouse/shared/catalog/yamldoc"
)

const (
	maxCheckSets = 50
	// maxTextWork bounds servers times shared texts, in bytes of text rendered.
	maxTextWork = 64 << 20
	// renderWork is about what it costs to render the shortest text.
	renderWork = 32
)

// touches reports whether the change restates the server or one of its sets.
func (ch change) touches(s *Server) bool {
	return ch.before.Server(s.Name) != s || slices.ContainsFunc(s.CheckSets, func(name string) bool {
		return ch.before.CheckSet(name) != ch.after.CheckSet(name)
	})
}

// checkFleet tries each set on its servers, since only together do they show
// whether the names clash, the limit holds and the texts can be worked out.
func (ch change) checkFleet() (problems, warnings Problems) {
	work := 0
	for _, name := range ch.after.names[KindServer] {
		server := ch.after.Server(name)
		if len(server.CheckSets) == 0 || !ch.touches(server) || ch.hasErrors(server) {
			continue
		}
		trial := &document{ch.document(server).WithoutProblems(), server}
		ch.after.validateCheckNames(trial.Root(), server)
		if work <= maxTextWork {
			if work += ch.after.validateSharedTexts(trial.Root(), server); work > maxTextWork {
				warnings = refusal("there are too many texts in check sets to try them on every server; "+
					"those on the servers after %s may fail", name)
			}
		}
		problems = append(problems, trial.attribute(trial.Errors...)...)
	}
	return problems, warnings
}

// hasErrors reports whether the server or one of its sets is already refused.
func (ch change) hasErrors(s *Server) bool {
	for _, set := range ch.after.setsOf(s) {
		if len(ch.document(set).Errors) > 0 {
			return true
		}
	}
	return len(ch.document(s).Errors) > 0
}

// validateCheckNames stops at the first error, since a set has many servers.
func (c *Catalog) validateCheckNames(f yamldoc.Field, s *Server) {
	seen := map[string]heldCheck{}
	for held := range c.heldChecks(s) {
		folded := strings.ToLower(held.Name)
		switch first, taken := seen[folded]; {
		case taken && held.set == nil:
			f.At("checks").Item(held.index, held.Name).At("name").Errorf(
				"differs only in letter case from %s, in %s; spell it the same to replace that check", first.Name, first.set.Ref())
		case taken:
			f.At("checkSets").Value(held.setIndex).Errorf(
				"%s and %s both have a check named %s; rename one, or give this server its own to replace both",
				first.set.Name, held.set.Name, held.Name)
		case len(seen) == maxChecks:
			f.At("checkSets").Errorf("would give this server more than %d checks", maxChecks)
		default:
			seen[folded] = held
			continue
		}
		return
	}
}

// validateSharedTexts returns the work that it took.
func (c *Catalog) validateSharedTexts(f yamldoc.Field, s *Server) (work int) {
	for held := range c.heldChecks(s) {
		if held.set == nil || len(f.Document().Errors) > 0 {
			break
		}
		if size := held.textBytes(); size > 0 {
			check := f.At("checkSets").Value(held.setIndex).Value(held.index)
			held.validateTexts(check.WithPrefix(held.set.Ref().String()+": check "+held.Name+": "), s)
			work += renderWork + size
		}
	}
	return work
}
