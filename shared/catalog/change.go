package catalog

import (
	"slices"
)

// A change is an apply or a delete that has yet to be validated.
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

func (ch change) validate() (*Catalog, Problems, error) {
	referenceErrors, warnings := ch.checkReferences()
	setErrors, setWarnings := ch.checkSetsOnServers()
	errs := slices.Concat(ch.batch.allErrors(), referenceErrors, setErrors, ch.checkAgentless(), ch.sharedUsers(), ch.checkProviders(), ch.checkAliases(), ch.after.checkSize())
	if len(errs) > 0 {
		return nil, nil, errs.sorted()
	}
	for _, doc := range ch.batch.documents {
		warnings = append(warnings, doc.attribute(doc.Warnings...)...)
	}
	return ch.after, slices.Concat(warnings, setWarnings, ch.shortLoops(), ch.unroutedChecks(false)).sorted(), nil
}

func (c *Catalog) checkSize() Problems {
	if c.Len() > MaxDefinitions {
		return generalProblem("the catalog would hold %d definitions; the limit is %d", c.Len(), MaxDefinitions)
	}
	encoded, err := c.Encode()
	if err != nil {
		return generalProblem("the catalog cannot be stored: %v", err)
	}
	if len(encoded) > MaxBytes {
		return generalProblem("the catalog would take %d bytes; the limit is 4 MiB", len(encoded))
	}
	return nil
}
