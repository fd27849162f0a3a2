package catalog

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"rouse/shared/catalog/yamldoc"
)

const (
	maxAliases    = 20
	maxAliasBytes = 256
	// unnamed is the name for one of which no character can be kept.
	unnamed = "unnamed"
)

var notInName = regexp.MustCompile(`[^A-Za-z0-9_.-]`)

// NameFrom returns the name for what another product calls foreign, with - for each
// character that a name cannot have.
func NameFrom(foreign string) string {
	name := strings.TrimLeft(notInName.ReplaceAllString(strings.TrimSpace(foreign), "-"), "_.-")
	return cmp.Or(name[:min(len(name), maxNameBytes)], unnamed)
}

// Aliased is part of the definitions that senders can name.
type Aliased struct {
	// Up to 20 other names by which senders know it, such as its id in Opsgenie. They match in any
	// letter case. Definitions and commands cannot use them.
	Aliases []string `json:"aliases,omitempty"`
}

func (a *Aliased) aliases() []string { return a.Aliases }

type aliased interface{ aliases() []string }

// foldedRef takes a comma for a space, as a list of responders has to.
func foldedRef(kind Kind, name string) Ref {
	return Ref{kind, strings.ToLower(strings.TrimSpace(strings.ReplaceAll(name, ",", " ")))}
}

// calledIndex holds definitions by a foldedRef of what senders may call them.
type calledIndex struct{ byName, byEmail, byFormerName map[Ref][]Definition }

func (c *Catalog) indexCalled() calledIndex {
	index := calledIndex{map[Ref][]Definition{}, map[Ref][]Definition{}, map[Ref][]Definition{}}
	for was, is := range c.former {
		key := foldedRef(was.Kind, was.Name)
		if definition := c.Get(is); definition != nil && !slices.Contains(index.byFormerName[key], definition) {
			index.byFormerName[key] = append(index.byFormerName[key], definition)
		}
	}
	for _, definition := range c.All() {
		head := definition.Head()
		names := []string{head.Name}
		if d, ok := definition.(aliased); ok {
			names = append(names, d.aliases()...)
		}
		for _, name := range names {
			if key := foldedRef(head.Kind, name); !slices.Contains(index.byName[key], definition) {
				index.byName[key] = append(index.byName[key], definition)
			}
		}
		if user, ok := definition.(*User); ok && user.Email != "" {
			key := foldedRef(KindUser, user.Email)
			index.byEmail[key] = append(index.byEmail[key], user)
		}
	}
	return index
}

// Called returns the definition that a sender means by a name in its own spelling, by an alias,
// by a former name or, for a user, by a mail address. It returns nil if there is none.
func (c *Catalog) Called(kind Kind, foreign string) Definition {
	index, key := c.called(), foldedRef(kind, foreign)
	matches := [][]Definition{index.byName[key], index.byEmail[key]}
	if name := NameFrom(foreign); name != unnamed {
		matches = append(matches, index.byName[foldedRef(kind, name)], index.byFormerName[foldedRef(kind, name)])
	}
	for _, found := range matches {
		if len(found) == 1 {
			return found[0]
		}
	}
	return nil
}

// checkAliases keeps one definition from taking the alerts or the pings that are meant for another.
func (ch change) checkAliases() (problems Problems) {
	for _, doc := range ch.batch.documents {
		d, ok := doc.definition.(aliased)
		if !ok {
			continue
		}
		ref, f := doc.ref(), doc.Root().At("aliases")
		if len(d.aliases()) > maxAliases {
			problems = append(problems, doc.attribute(f.Problem("has %d entries, and the limit is %d", len(d.aliases()), maxAliases))...)
			continue
		}
		// One that is written too reports the clash at its alias, and addTo reports two names.
		if other := ch.after.alsoCalled(ref, ref.Name); other != nil && ch.written[*other] == nil && !strings.EqualFold(other.Name, ref.Name) {
			problems = append(problems, doc.attribute(doc.Root().At("name").Problem("is an alias of %s; choose another, or remove that", *other))...)
		}
		for i, alias := range d.aliases() {
			switch other := ch.after.alsoCalled(ref, alias); {
			case foldedRef(ref.Kind, alias).Name == "" || len(alias) > maxAliasBytes:
				problems = append(problems, doc.attribute(f.Value(i).Problem("must have from 1 to %d bytes", maxAliasBytes))...)
			case other != nil:
				problems = append(problems, doc.attribute(f.Value(i).Problem("%s already stands for %s", yamldoc.Quote(alias), *other))...)
			}
		}
	}
	return problems
}

// alsoCalled returns another definition of ref's kind that has the name or the alias, or nil.
func (c *Catalog) alsoCalled(ref Ref, name string) *Ref {
	for _, definition := range c.called().byName[foldedRef(ref.Kind, name)] {
		if other := definition.Head().Ref(); other != ref {
			return &other
		}
	}
	return nil
}
