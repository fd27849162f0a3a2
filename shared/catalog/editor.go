package catalog

import (
	"maps"
	"slices"
)

// New returns a definition of a kind, with no field set. The kind must be one of Kinds.
func New(kind Kind) Definition {
	spec, _ := findKind(string(kind))
	definition := spec.empty()
	definition.Head().Kind = kind
	return definition
}

// Edit is Apply and Delete for an editor. The files must hold the definitions that it
// opened, and any other in them must be new, so nothing is replaced unseen.
func (c *Catalog) Edit(files []File, opened, deleted []Ref) (next *Catalog, warnings Problems, err error) {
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
	for _, ref := range deleted {
		delete(definitions, ref)
	}
	written := b.addTo(definitions)
	if len(b.errors) == 0 && len(files) > 0 {
		b.errors = b.missingOpened(opened, written)
	}
	return change{before: c, after: index(definitions), batch: b, written: written}.validate()
}
