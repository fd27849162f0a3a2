package account

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"rouse/shared/catalog"
	"rouse/shared/text"
)

// Names hands out names that differ by more than letter case.
type Names struct{ taken map[string]bool }

// NewNames returns a set in which some are taken already.
func NewNames(reserved ...string) *Names {
	n := &Names{map[string]bool{}}
	for _, name := range reserved {
		n.claim(name)
	}
	return n
}

func (n *Names) claim(name string) bool {
	free := !n.taken[strings.ToLower(name)]
	n.taken[strings.ToLower(name)] = true
	return free
}

// Take returns a valid name like the one wanted, with a number if that is taken.
func (n *Names) Take(wanted string) string {
	base := catalog.NameFrom(wanted)
	name := base
	for number := 2; !n.claim(name); number++ {
		name = fmt.Sprintf("%.120s-%d", base, number)
	}
	return name
}

// A Foreign is how the service knows something.
type Foreign struct {
	ID, Name string
	// Tag may tell it from another of the same name better than its id does.
	Tag string
}

// Key makes it an item of a list.
func (f Foreign) Key() string { return cmp.Or(f.ID, f.Name) }

type foreignKey struct {
	kind catalog.Kind
	key  string
}

func (a *Account) namesOf(kind catalog.Kind) *Names {
	if a.names[kind] == nil {
		a.names[kind] = NewNames()
	}
	return a.names[kind]
}

// Fresh returns a name for a definition that the service has no counterpart of. Call it after
// NameAll, so that it takes nobody's name.
func (a *Account) Fresh(kind catalog.Kind, wanted string) string { return a.namesOf(kind).Take(wanted) }

// NameAll names the things of one kind. Those whose names are valid keep them, whatever the order.
func (a *Account) NameAll(kind catalog.Kind, all []Foreign) {
	names := a.namesOf(kind)
	altered := func(f Foreign) int {
		if catalog.NameFrom(f.Name) == f.Name {
			return 0
		}
		return 1
	}
	all = slices.SortedStableFunc(slices.Values(all), func(x, y Foreign) int { return cmp.Or(altered(x)-altered(y), cmp.Compare(x.ID, y.ID)) })
	// Tokens follow the name of a user or a source, so a later import must not pass it to a namesake.
	holdsTokens := kind == catalog.KindUser || kind == catalog.KindSource
	type claim struct {
		name    string
		altered int
	}
	claimOf := func(f Foreign) claim { return claim{strings.ToLower(catalog.NameFrom(f.Name)), altered(f)} }
	claims := map[claim]int{}
	for _, f := range all {
		claims[claimOf(f)]++
	}
	var clashing []Foreign
	for _, f := range all {
		name := catalog.NameFrom(f.Name)
		if !names.claim(name) || holdsTokens && claims[claimOf(f)] > 1 {
			clashing = append(clashing, f)
			continue
		}
		a.bind(kind, f, name)
		if name == catalog.NameFrom("") && a.aliases {
			a.keepAsAlias(kind, f)
		}
		if name != f.Name {
			a.Note(Changed, renaming(kind, f, name), "The name has characters that a name in Rouse cannot have.", "Nothing.")
		}
	}
	for _, f := range clashing {
		wanted := f.Name
		if holdsTokens {
			wanted = fmt.Sprintf("%.80s-%.40s", catalog.NameFrom(f.Name), cmp.Or(f.Tag, fmt.Sprintf("%.2x", sha256.Sum256([]byte(f.ID)))))
		}
		name := names.Take(wanted)
		a.bind(kind, f, name)
		if a.aliases && !holdsTokens && !a.keepAsAlias(kind, f) {
			a.Note(MayPageFewer, renaming(kind, f, name), "Its name would have been that of another, so it has a number. A sender that uses the old name reaches the other one.", "Change such senders to the new name.")
		} else {
			a.Note(Changed, renaming(kind, f, name), "Its name would have been that of another, or a reserved one, so it has an ending.", "Choose a better name before you apply it.")
		}
	}
}

func renaming(kind catalog.Kind, f Foreign, name string) string {
	return fmt.Sprintf("%s %q is now %s", kind, text.CutChars(f.Name, 200), name)
}

func (a *Account) bind(kind catalog.Kind, f Foreign, name string) {
	a.byID[foreignKey{kind, f.Key()}] = name
	if key := (foreignKey{kind, strings.ToLower(f.Name)}); a.byName[key] == "" && f.Name != "" {
		a.byName[key] = name
	}
}

// Name returns what NameAll called the thing that a reference is to, or "". A reference with no
// id is found by its name.
func (a *Account) Name(kind catalog.Kind, f Foreign) string {
	if name := a.byID[foreignKey{kind, f.Key()}]; name != "" || f.ID != "" {
		return name
	}
	return a.byName[foreignKey{kind, strings.ToLower(f.Name)}]
}

// Header is that of a thing which NameAll has named.
func (a *Account) Header(kind catalog.Kind, f Foreign, description string) catalog.Header {
	return catalog.Header{Kind: kind, Name: a.Name(kind, f), Description: description}
}

// keepAsAlias lets senders go on using a name from which the new one does not follow.
func (a *Account) keepAsAlias(kind catalog.Kind, f Foreign) bool {
	const maxAliasBytes = 256
	name := strings.TrimSpace(f.Name)
	if name == "" || len(name) > maxAliasBytes || !a.namesOf(kind).claim(strings.TrimSpace(strings.ReplaceAll(name, ",", " "))) {
		return false
	}
	a.oldNames[foreignKey{kind, f.Key()}] = name
	return true
}

// Aliased returns what else senders may call a thing: its old name if need be, and its id.
func (a *Account) Aliased(kind catalog.Kind, f Foreign) (aliased catalog.Aliased) {
	if old := a.oldNames[foreignKey{kind, f.Key()}]; old != "" {
		aliased.Aliases = append(aliased.Aliases, old)
	}
	if a.aliases && catalog.CheckName(f.ID) == nil && a.namesOf(kind).claim(f.ID) {
		aliased.Aliases = append(aliased.Aliases, f.ID)
	}
	return aliased
}

// Foreigns returns how the service knows each of some things.
func Foreigns[T any](things []T, of func(T) Foreign) []Foreign {
	all := make([]Foreign, len(things))
	for i, thing := range things {
		all[i] = of(thing)
	}
	return all
}
