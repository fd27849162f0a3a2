package catalog

import (
	"maps"
	"slices"
	"strings"

	"rouse/shared/catalog/spelling"
	"rouse/shared/catalog/yamldoc"
)

// Prune makes Apply also delete the definitions that the files lack: those of
// one application, or all. The zero Prune deletes nothing.
type Prune struct {
	Application string
	All         bool
}

func (p Prune) covers(definition Definition) bool {
	return p.All || p.Application != "" && definition.Head().Application == p.Application
}

// Apply returns the catalog with the files' definitions added or replaced, and
// the warnings that they cause or restate. An error is always Problems.
func (c *Catalog) Apply(files []File, prune Prune) (next *Catalog, warnings Problems, err error) {
	b, err := readFiles(files)
	if err != nil {
		return nil, nil, err
	}
	if problems := c.checkPrune(prune, b); problems != nil {
		return nil, nil, problems
	}
	definitions := maps.Clone(c.definitions)
	maps.DeleteFunc(definitions, func(_ Ref, definition Definition) bool { return prune.covers(definition) })
	written := b.addTo(definitions)
	ch := change{before: c, after: index(definitions), batch: b, written: written}
	next, warnings, err = ch.validate()
	if err == nil && len(b.documents)+len(b.tests) == 0 {
		warnings = generalProblem("the files hold no definitions")
	}
	return next, warnings, err
}

// Read returns the files' definitions, each checked as by Apply but on its own:
// what it refers to need not be there, and a name may repeat. An error is
// always Problems.
func Read(files []File) ([]Definition, error) {
	b, err := readFiles(files)
	if err != nil {
		return nil, err
	}
	if problems := b.allErrors(); len(problems) > 0 {
		return nil, problems.sorted()
	}
	definitions := make([]Definition, len(b.documents))
	for i, doc := range b.documents {
		definitions[i] = doc.definition
	}
	return definitions, nil
}

// checkPrune refuses a prune that is probably a mistake.
func (c *Catalog) checkPrune(prune Prune, b *batch) Problems {
	switch {
	case prune == Prune{} || len(b.errors) > 0:
		return nil
	case prune.All && prune.Application != "":
		return generalProblem("prune either one application or all, not both")
	case len(b.documents) == 0:
		return generalProblem("the files hold no definitions, so pruning would delete everything; check the path, or use delete")
	case prune.All:
		return nil
	}
	applications := map[string]bool{}
	for _, definition := range c.definitions {
		applications[definition.Head().Application] = true
	}
	for _, doc := range b.documents {
		applications[doc.definition.Head().Application] = true
	}
	if applications[prune.Application] {
		return nil
	}
	hint := spelling.Hint(prune.Application, slices.Sorted(maps.Keys(applications)))
	return generalProblem("no definition has the application %s%s", yamldoc.Quote(prune.Application), hint)
}

// addTo puts the batch's definitions among the others, even those with errors,
// so that references to them are not reported as well. It returns the documents that it used.
func (b *batch) addTo(definitions map[Ref]Definition) map[Ref]*document {
	folded := func(ref Ref) Ref { return Ref{ref.Kind, strings.ToLower(ref.Name)} }
	taken := make(map[Ref]Ref, len(definitions))
	for ref := range definitions {
		taken[folded(ref)] = ref
	}
	written := make(map[Ref]*document, len(b.documents))
	for _, doc := range b.documents {
		ref, name := doc.ref(), doc.Root().At("name")
		if first := written[ref]; first != nil {
			name.Errorf("is already defined at %s", first.nameLocation())
			continue
		}
		if other, ok := taken[folded(ref)]; ok && other != ref {
			where := "the catalog"
			if first := written[other]; first != nil {
				where = first.nameLocation()
			}
			name.Errorf("differs only in letter case from %s, in %s", other.Name, where)
		}
		definitions[ref], written[ref], taken[folded(ref)] = doc.definition, doc, ref
	}
	return written
}

func (d *document) nameLocation() string {
	return d.Root().At("name").Place().Location()
}

// Delete returns the catalog without the definitions, unless one that stays
// refers to them. An error is always Problems.
func (c *Catalog) Delete(refs []Ref) (next *Catalog, warnings Problems, err error) {
	definitions, b := maps.Clone(c.definitions), &batch{}
	for _, ref := range refs {
		if c.Get(ref) == nil {
			hint := ""
			if len(b.errors) < maxProblems {
				hint = c.Suggest(ref)
			}
			b.errors = append(b.errors, generalProblem("%s %s does not exist%s", ref.Kind, yamldoc.Quote(ref.Name), hint)...)
		}
		delete(definitions, ref)
	}
	return change{before: c, after: index(definitions), batch: b}.validate()
}

// RollBack returns an earlier catalog, unless that lacks a definition which exists now and
// which its expressions name. Nothing else is checked, since it was accepted once. An error is
// always Problems.
func (c *Catalog) RollBack(earlier *Catalog) (*Catalog, error) {
	var problems Problems
	for _, definition := range earlier.All() {
		ref := definition.Head().Ref()
		source, ok := definition.(referrer)
		if !ok {
			continue
		}
		doc := newDocument(definition)
		for _, r := range source.references(doc.Root()) {
			if !r.optional && c.Get(r.to) != nil && earlier.Get(r.to) == nil {
				problem := r.from.Problem("%s would no longer exist, and %s named it already in that revision; choose another revision", yamldoc.Quote(r.to.Name), ref.Name)
				problems = append(problems, doc.attribute(problem)...)
			}
		}
	}
	if len(problems) > 0 {
		return nil, problems.sorted()
	}
	return earlier, nil
}

func (b *batch) missingOpened(opened []Ref, written map[Ref]*document) (problems Problems) {
	if len(b.documents) == 0 {
		return generalProblem("the text holds no definition")
	}
	for _, ref := range opened {
		if written[ref] == nil {
			first := b.documents[0]
			problem := first.Root().At("name").Problem("and kind cannot change here, since %s would stay as it is; rename it instead", ref)
			problems = append(problems, first.attribute(problem)...)
		}
	}
	return problems
}
