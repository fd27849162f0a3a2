package catalog

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rouse/shared/catalog/yamldoc"
)

// maxInputBytes leaves room for the comments and indentation of a full catalog.
const maxInputBytes = 2 * MaxBytes

// A File is YAML text, with the name that messages call it by.
type File struct {
	Name, Content string
}

// A document is a definition, with where its fields were written and what is
// wrong with them. One that is already in the catalog has no places.
type document struct {
	*yamldoc.Document
	definition Definition
}

func newDocument(definition Definition) *document {
	return &document{yamldoc.NewDocument(isName), definition}
}

// decodeDocument fills an empty definition, and validates its header.
func decodeDocument(top yamldoc.Node, kind Kind, definition Definition) *document {
	doc := newDocument(definition)
	// A process checks its own texts, since what they may name depends on its parameters.
	doc.Decode(top, definition, yamldoc.Options{SkipErr: kind == KindProcess})
	definition.Head().Kind = kind
	definition.Head().validate(doc.Root())
	return doc
}

func (d *document) ref() Ref { return d.definition.Head().Ref() }

// attribute marks problems as being about the document's definition.
func (d *document) attribute(found ...yamldoc.Problem) Problems {
	var problems Problems
	for _, p := range found {
		ref := d.ref()
		if !isName(ref.Name) {
			ref.Name = ""
		}
		problems = append(problems, Problem{p.Place, ref, p.Message, p.About})
	}
	return problems
}

// A batch is what the files of one apply hold.
type batch struct {
	documents []*document     // in order of place
	tests     []yamldoc.Chunk // kept as text, which is far smaller than their nodes
	errors    Problems        // those of no definition
	// unreadable holds the names in documents that gave no definition, so that
	// references to them are not reported as well.
	unreadable  map[string]bool
	fieldErrors int
}

func newBudget() *yamldoc.Budget {
	return &yamldoc.Budget{MaxAliasBytes: MaxBytes, AliasLimit: "the 4 MiB that a catalog may hold"}
}

// readFiles returns an error only if it gave up, because a limit was passed.
func readFiles(files []File) (*batch, error) {
	size := 0
	for _, file := range files {
		size += len(file.Content)
	}
	if size > maxInputBytes {
		return nil, generalProblem("the files hold %d bytes; the limit is 8 MiB, for a catalog of at most 4 MiB", size)
	}
	budget := newBudget()
	chunks, problem := splitFiles(files, budget)
	if problem != nil {
		return nil, Problems{{Place: problem.Place, Message: problem.Message}}
	}
	b := &batch{unreadable: map[string]bool{}}
	for _, chunk := range chunks {
		problem := b.read(chunk, budget)
		if problem != nil {
			b.addUnreadable(chunk, problem)
		}
		if budget.Exhausted() {
			return nil, b.allErrors().sorted()
		}
		if b.fieldErrors > yamldoc.MaxErrors {
			return nil, append(b.allErrors().sorted(), Problem{Place: chunk.Place(), Message: "too many errors to read past this document"})
		}
	}
	return b, nil
}

// splitFiles returns the files' documents in order of file name, unless there is too much to parse.
func splitFiles(files []File, budget *yamldoc.Budget) ([]yamldoc.Chunk, *yamldoc.Problem) {
	var chunks []yamldoc.Chunk
	for _, file := range slices.SortedStableFunc(slices.Values(files), func(a, b File) int { return cmp.Compare(a.Name, b.Name) }) {
		for chunk := range yamldoc.Split(file.Name, file.Content) {
			if len(chunks) == MaxDefinitions {
				message := fmt.Sprintf("a catalog may hold at most %d definitions, and this is one more", MaxDefinitions)
				return nil, &yamldoc.Problem{Place: chunk.Place(), Message: message}
			}
			problem := budget.Reserve(chunk)
			if problem != nil {
				return nil, problem
			}
			chunks = append(chunks, chunk)
		}
	}
	return chunks, nil
}

func (b *batch) allErrors() Problems {
	all := slices.Clone(b.errors)
	for _, doc := range b.documents {
		all = append(all, doc.attribute(doc.Errors...)...)
	}
	return all
}

// read adds a document to the batch, or says why it holds neither a definition nor a Test.
func (b *batch) read(chunk yamldoc.Chunk, budget *yamldoc.Budget) *yamldoc.Problem {
	top, problem := budget.Parse(chunk)
	if problem != nil || top.IsNull() {
		return problem
	}
	spec, problem := kindOf(top)
	if problem != nil {
		return problem
	}
	if spec.kind == KindTest {
		b.tests = append(b.tests, chunk)
		return nil
	}
	definition := spec.empty()
	doc := decodeDocument(top, spec.kind, definition)
	definition.validate(doc.Root())
	b.documents = append(b.documents, doc)
	b.fieldErrors += len(doc.Errors)
	return nil
}

var nameLine = regexp.MustCompile(`(?im)(?:^|[{,])\s*["']?name["']?\s*:\s*["']?([\w.-]+)`)

func (b *batch) addUnreadable(chunk yamldoc.Chunk, problem *yamldoc.Problem) {
	b.errors = append(b.errors, Problem{Place: problem.Place, Message: problem.Message})
	for _, match := range nameLine.FindAllStringSubmatch(chunk.Text(), -1) {
		b.unreadable[match[1]] = true
	}
}

func kindOf(top yamldoc.Node) (kindSpec, *yamldoc.Problem) {
	fail := func(at yamldoc.Place, message string) (kindSpec, *yamldoc.Problem) {
		return kindSpec{}, &yamldoc.Problem{Place: at, Message: message}
	}
	if !top.IsMapping() {
		return fail(top.Place(), "expected a definition that starts with kind: and name:, not "+top.Describe()+
			"; put --- between definitions")
	}
	if places := top.KeyPlaces("kind"); len(places) > 1 {
		return fail(places[1], `key "kind" is repeated; put a line with --- between definitions`)
	}
	written, at := top.Lookup("kind")
	if written == "" {
		return fail(top.Place(), "kind is missing; add one, such as kind: AlertEscalation")
	}
	if strings.EqualFold(written, string(KindTest)) {
		return kindSpec{kind: KindTest}, nil
	}
	spec, err := findKind(written)
	if err != nil {
		return fail(at, err.Error())
	}
	return spec, nil
}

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
		return nil, problems.sorted()
	}
	return tests, nil
}
