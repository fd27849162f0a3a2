package catalog

import (
	"iter"
	"slices"

	"rouse/shared/catalog/yamldoc"
)

// A CheckSet holds checks that many servers share.
type CheckSet struct {
	Header
	Checks []Check `json:"checks,omitempty"`
}

func (s *CheckSet) validate(f yamldoc.Field) {
	if len(s.Checks) == 0 {
		f.At("checks").Warn("is missing, so the set checks nothing")
	}
	validateChecks(f.At("checks"), s.Checks)
}

func (s *CheckSet) references(f yamldoc.Field) []reference {
	return reactionReferences(f.At("checks"), s.Checks)
}

// CheckSet returns the CheckSet of that name, or nil.
func (c *Catalog) CheckSet(name string) *CheckSet { return lookup[*CheckSet](c, KindCheckSet, name) }

// ChecksOf returns the checks of a server, which may be nil: those of its sets,
// in order, and then its own, which replace any of the same name. The result
// may be shared, and must not be changed.
func (c *Catalog) ChecksOf(s *Server) []Check {
	if s == nil {
		return nil
	}
	only, most := s.Checks, len(s.Checks)
	for _, set := range c.setsOf(s) {
		only, most = set.Checks, most+len(set.Checks)
	}
	if most == len(only) {
		return slices.Clip(only)
	}
	checks := make([]Check, 0, most)
	for held := range c.heldChecks(s) {
		checks = append(checks, *held.Check)
	}
	return checks
}

// CheckOf returns the one of ChecksOf with that name, or nil.
func (c *Catalog) CheckOf(s *Server, name string) *Check {
	if s == nil {
		return nil
	}
	if own := s.Check(name); own != nil {
		return own
	}
	for _, set := range c.setsOf(s) {
		if check := checkNamed(set.Checks, name); check != nil {
			return check
		}
	}
	return nil
}

// setsOf yields the server's sets that exist, with their places in its list.
func (c *Catalog) setsOf(s *Server) iter.Seq2[int, *CheckSet] {
	return func(yield func(int, *CheckSet) bool) {
		for i, name := range s.CheckSets {
			if set := c.CheckSet(name); set != nil && !yield(i, set) {
				return
			}
		}
	}
}

// A heldCheck is one of a server's checks, with where it is defined.
type heldCheck struct {
	*Check
	index    int       // among the checks of the set or the server
	set      *CheckSet // nil for the server's own
	setIndex int       // among the server's sets
}

func (c *Catalog) heldChecks(s *Server) iter.Seq[heldCheck] {
	return func(yield func(heldCheck) bool) {
		own := map[string]bool{}
		for i := range s.Checks {
			own[s.Checks[i].Name] = true
		}
		for setIndex, set := range c.setsOf(s) {
			for i := range set.Checks {
				if !own[set.Checks[i].Name] && !yield(heldCheck{&set.Checks[i], i, set, setIndex}) {
					return
				}
			}
		}
		for i := range s.Checks {
			if !yield(heldCheck{Check: &s.Checks[i], index: i}) {
				return
			}
		}
	}
}
