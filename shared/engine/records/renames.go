package records

import (
	"slices"

	"rouse/shared/catalog"
)

// A Rename is a definition's change of name.
type Rename struct {
	Kind catalog.Kind `json:"kind"`
	From string       `json:"from"`
	To   string       `json:"to"`
	// Revision is the first with the new name.
	Revision int `json:"revision"`
	// Was and Is tell the definition from others that have had either name. They are its identity.
	Was int `json:"was,omitzero"`
	Is  int `json:"is,omitzero"`
}

// Old is the definition before the rename.
func (r Rename) Old() catalog.Ref { return catalog.Ref{Kind: r.Kind, Name: r.From} }

// New is the definition after it.
func (r Rename) New() catalog.Ref { return catalog.Ref{Kind: r.Kind, Name: r.To} }

// identity is the revision that gave a definition its name, for the kinds that have credentials, and otherwise 0.
func (r *Revision) identity(ref catalog.Ref) int {
	if ref.Kind == catalog.KindUser {
		return r.UsersSince[ref.Name]
	}
	return r.Incarnation(ref)
}

// logRenames completes the renames that lead from before to r, and adds them to the log.
func (r *Revision) logRenames(before *Revision, renames []Rename) {
	r.renames = slices.Clone(before.renames)
	for _, rename := range renames {
		rename.Revision, rename.Was, rename.Is = r.Number, before.identity(rename.Old()), r.identity(rename.New())
		r.renames = append(r.renames, rename)
	}
	r.learnFormerNames()
}

// NewRenames returns those that this revision made.
func (r *Revision) NewRenames() []Rename {
	return slices.DeleteFunc(slices.Clone(r.renames), func(rename Rename) bool { return rename.Revision != r.Number })
}

func (r *Revision) learnFormerNames() {
	former := map[catalog.Ref]catalog.Ref{}
	for _, rename := range r.renames {
		for was, is := range former {
			if is == rename.Old() {
				former[was] = rename.New()
			}
		}
		former[rename.Old()] = rename.New()
	}
	r.Catalog = r.WithFormerNames(former)
}

// UserSince returns the name now of whoever was a user in a revision, and a revision in which they had it.
func (r *Revision) UserSince(name string, revision int) (string, int) {
	for _, rename := range r.renames {
		if rename.Kind == catalog.KindUser && rename.From == name && rename.Was <= revision && revision < rename.Revision {
			name, revision = rename.To, rename.Revision
		}
	}
	return name, revision
}

// RenamesBackTo returns the renames that a rollback to an earlier revision makes.
func (r *Revision) RenamesBackTo(earlier *Revision) (back []Rename) {
	for _, definition := range earlier.All() {
		then := definition.Head().Ref()
		now, identity := then, earlier.identity(then)
		for _, rename := range r.renames {
			if rename.Revision > earlier.Number && rename.Old() == now && rename.Was == identity {
				now, identity = rename.New(), rename.Is
			}
		}
		if r.Get(now) != nil && r.identity(now) == identity && earlier.Get(now) == nil && r.Get(then) == nil {
			back = append(back, Rename{Kind: then.Kind, From: now.Name, To: then.Name})
		}
	}
	return back
}

// WithUndeleted returns what to restore so that one definition comes back as it was in an earlier
// revision, and all others stay as they are in next.
func (r *Revision) WithUndeleted(next *catalog.Catalog, ref catalog.Ref, earlier *Revision) *Revision {
	restored := &Revision{Catalog: next, Number: r.Number, incarnations: r.incarnationsAfter(next, nil)}
	if of := restored.incarnations[ref.Kind]; of != nil {
		of[ref.Name] = earlier.Incarnation(ref)
	}
	return restored
}

// WasRenamed reports whether a definition of an earlier revision has since been given another name.
func (r *Revision) WasRenamed(ref catalog.Ref, earlier *Revision) bool {
	return slices.ContainsFunc(r.RenamesBackTo(earlier), func(back Rename) bool { return back.New() == ref })
}

// OnceNamed returns the names now of the definitions that have been renamed from one name, the latest first.
func (r *Revision) OnceNamed(ref catalog.Ref) (names []string) {
	for _, rename := range r.renames {
		if rename.Old() == ref {
			names = slices.Insert(names, 0, ref.Name)
		}
		for i, name := range names {
			if rename.Kind == ref.Kind && rename.From == name {
				names[i] = rename.To
			}
		}
	}
	return names
}
