package catalog

import (
	"slices"
)

// A change is an apply or a delete that has yet to be judged.
type change struct {
	before, after *Catalog
	batch         *batch
	written       map[Ref]*document
}

// document returns what the files say of a definition, or else one with no places.
func (ch change) document(definition Definition) *document {
	if doc := ch.written[definition.Head().Ref()]; doc != nil {
		return doc
	}
	return newDocument(definition)
}

func (ch change) conclude() (*Catalog, Problems, error) {
	broken, warnings := ch.checkReferences()
	misfits, untried := ch.checkFleet()
	errs := slices.Concat(ch.batch.allErrors(), broken, misfits, ch.sharedUsers(), ch.after.checkSize())
	if len(errs) > 0 {
		return nil, nil, errs.tidy()
	}
	for _, doc := range ch.batch.documents {
		warnings = append(warnings, doc.attribute(doc.Warnings...)...)
	}
	return ch.after, slices.Concat(warnings, untried, ch.shortLoops(), ch.unroutedChecks()).tidy(), nil
}

func (c *Catalog) checkSize() Problems {
	if c.Len() > MaxDefinitions {
		return refusal("the catalog would hold %d definitions; the limit is %d", c.Len(), MaxDefinitions)
	}
	encoded, err := c.Encode()
	if err != nil {
		return refusal("the catalog cannot be stored: %v", err)
	}
	if len(encoded) > MaxBytes {
		return refusal("the catalog would take %d bytes; the limit is 4 MiB", len(encoded))
	}
	return nil
}
