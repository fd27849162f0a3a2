package catalog

import (
	"maps"
	"slices"
)

// Amend is Apply for an editor. The files must hold the definitions that it
// opened, and any other in them must be new, so nothing is replaced unseen.
func (c *Catalog) Amend(files []File, opened []Ref) (next *Catalog, warnings Problems, err error) {
	b, err := readFiles(files)
	if err != nil {
		return nil, nil, err
	}
	for _, doc := range b.documents {
		if c.Get(doc.ref()) != nil && !slices.Contains(opened, doc.ref()) {
			doc.Root().At("name").Errorf("is taken; choose another, or edit the one that has it")
		}
	}
	definitions := maps.Clone(c.definitions)
	written := b.addTo(definitions)
	if len(b.errors) == 0 {
		b.errors = b.omissions(opened, written)
	}
	return change{before: c, after: index(definitions), batch: b, written: written}.conclude()
}

func (b *batch) omissions(opened []Ref, written map[Ref]*document) (problems Problems) {
	if len(b.documents) == 0 {
		return refusal("the text holds no definition")
	}
	for _, ref := range opened {
		if written[ref] == nil {
			first := b.documents[0]
			problem := first.Root().At("name").Problem("and kind cannot change here, since %s would stay as it is; duplicate it, then delete it", ref)
			problems = append(problems, first.attribute(problem)...)
		}
	}
	return problems
}
