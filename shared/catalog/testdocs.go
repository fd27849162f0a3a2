package catalog

import (
	"slices"

	"rouse/shared/catalog/yamldoc"
)

// KindTest is the kind of the documents that ReadTests reads and Apply skips.
// It is not one of Kinds.
const KindTest Kind = "Test"

// ReadTests decodes the files' documents of KindTest as definitions are decoded.
// T is a struct that embeds Header, and that yamldoc can decode. Validate is called
// on each, even one with errors. An error is always Problems, and includes the
// documents whose kind cannot be read.
func ReadTests[T any, P interface {
	*T
	Definition
}](files []File, validate func(P, yamldoc.Field)) ([]P, error) {
	b, err := readFiles(files)
	if err != nil {
		return nil, err
	}
	var tests []P
	problems := slices.Clone(b.errors)
	for _, chunk := range b.tests {
		top, _ := newBudget().Parse(chunk) // It has been parsed once already.
		test := P(new(T))
		doc := decodeDocument(top, KindTest, test)
		validate(test, doc.Root())
		tests = append(tests, test)
		problems = append(problems, doc.attribute(doc.Errors...)...)
		if len(problems) > yamldoc.MaxErrors {
			break
		}
	}
	if len(problems) > 0 {
		return nil, problems.tidy()
	}
	return tests, nil
}
