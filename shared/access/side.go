package access

import "rouse/shared/catalog"

const (
	forAllApplications = "for all applications"
	inItsApplication   = "in its application"
)

// A side is the catalog before or after a change, as seen by one caller. It memoizes
// its results, which keeps a review linear.
type side struct {
	*catalog.Catalog
	caller Caller
	// written holds the definitions that come from the caller's own files.
	written map[catalog.Ref]bool
	// lacking memoizes what the caller lacks for a role, a user, a server, a queue, or the
	// scripts of a process.
	lacking map[catalog.Ref][]missingPrivileges
	// dynamicStarters has the roles of all scripts that can start a process without naming it.
	dynamicStarters *Caller
}

func newSide(caller Caller, definitions *catalog.Catalog, written map[catalog.Ref]bool) *side {
	return &side{Catalog: definitions, caller: caller, written: written, lacking: map[catalog.Ref][]missingPrivileges{}}
}

func (s *side) memoized(ref catalog.Ref, work func() []missingPrivileges) []missingPrivileges {
	lacks, known := s.lacking[ref]
	if !known {
		lacks = work()
		s.lacking[ref] = lacks
	}
	return lacks
}

func (s *side) shows(definition catalog.Definition) bool {
	return s.written[definition.Head().Ref()] || s.caller.MayView(definition)
}

// name says which definition it is, unless that would show it.
func (s *side) name(definition catalog.Definition) string {
	if s.shows(definition) {
		return definition.Head().Ref().String()
	}
	return hiddenOne(definition.Head().Kind)
}

// need returns what the caller lacks of the privileges, in the definition's application.
func (s *side) need(definition catalog.Definition, because string, privileges ...catalog.Privilege) []missingPrivileges {
	application := definition.Head().Application
	missing := s.caller.lacks(application, privileges...)
	switch {
	case len(missing) == 0:
		return nil
	case !s.shows(definition):
		return []missingPrivileges{{missing, inItsApplication, because}}
	case application == Everywhere:
		return []missingPrivileges{{missing, forAllApplications, because}}
	}
	return []missingPrivileges{{missing, "in the application " + application, because}}
}

// needVerb is need for a verb on the definition, which may be nil.
func (s *side) needVerb(definition catalog.Definition, verb catalog.Verb) []missingPrivileges {
	if definition == nil {
		return nil
	}
	return s.need(definition, "", definition.Head().Kind.Privilege(verb))
}

func (s *side) needEverywhere(because string, privileges ...catalog.Privilege) []missingPrivileges {
	if missing := s.caller.lacks(Everywhere, privileges...); len(missing) > 0 {
		return []missingPrivileges{{missing, forAllApplications, because}}
	}
	return nil
}

// subjectOf returns whose privileges a stage's script has: nobody's, if it has no jcsSession.
func (s *side) subjectOf(stage *catalog.Escalation) Caller {
	if stage.ActionSubject == "" || !stage.PostAlert.UsesSession() {
		return Caller{}
	}
	subject, _ := Identify(User(stage.ActionSubject), s.Catalog) // A catalog holds every user that it names.
	return subject
}
