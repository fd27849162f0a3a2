package policytest

import (
	"slices"
	"strings"

	"rouse/shared/catalog"
	"rouse/shared/catalog/spelling"
	"rouse/shared/expression"
)

// An addressBook holds the mail addresses that the definitions could notify.
type addressBook struct {
	fixed []string
	known map[string]bool // in lower case
	// endings are what follows the last substitution, in the addresses that depend on an alert.
	endings []string
}

func newAddressBook(definitions *catalog.Catalog) *addressBook {
	book := &addressBook{known: map[string]bool{}}
	for _, definition := range definitions.OfKind(catalog.KindEscalation) {
		for _, entry := range definition.(*catalog.Escalation).Address {
			book.add(expression.NewText(entry))
		}
	}
	for _, definition := range definitions.OfKind(catalog.KindProcess) {
		for _, step := range definition.(*catalog.Process).Steps() {
			if step.Email != nil {
				book.add(step.Email.To...)
			}
		}
	}
	for _, definition := range definitions.OfKind(catalog.KindUser) {
		book.add(expression.NewText(expression.Escape(definition.(*catalog.User).Email)))
	}
	return book
}

func (b *addressBook) add(texts ...expression.Text) {
	for _, t := range texts {
		results, open := t.Candidates()
		for _, result := range results {
			for _, address := range strings.FieldsFunc(result, func(r rune) bool { return strings.ContainsRune(",; <>", r) }) {
				b.fixed, b.known[strings.ToLower(address)] = append(b.fixed, address), true
			}
		}
		if open {
			_, ending := t.Ends()
			b.endings = append(b.endings, strings.ToLower(ending))
		}
	}
}

// misspelling suggests the address that was meant, if nothing could give this one.
func (b *addressBook) misspelling(address string) string {
	lower := strings.ToLower(address)
	if _, named := catalog.SplitAddress(address); named || b.known[lower] || slices.ContainsFunc(b.endings, func(ending string) bool { return strings.HasSuffix(lower, ending) }) {
		return ""
	}
	return spelling.Hint(address, b.fixed)
}
