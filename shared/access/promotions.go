package access

import (
	"slices"

	"rouse/shared/catalog"
	"rouse/shared/fault"
)

// Promotable returns what a promotion of the application sends, to a caller who
// may send and view it all. What it depends on is replaced at the receiver too.
func (c Caller) Promotable(application string, definitions *catalog.Catalog) ([]catalog.Definition, error) {
	if err := catalog.CheckName(application); err != nil && application != Everywhere {
		return nil, fault.New(fault.Invalid, "application: %v", err)
	}
	if err := c.Need(catalog.PromotionSend, application); err != nil {
		return nil, err
	}
	bundle, err := definitions.Bundle(application)
	switch {
	case err != nil && c.ViewsAll():
		return nil, fault.New(fault.NotFound, "%v", err)
	case err != nil:
		return nil, fault.New(fault.NotFound, "there is nothing to promote")
	}
	s, refusal := newSide(c, definitions, nil), &refusal{caller: c}
	for _, definition := range bundle {
		refusal.add(s.name(definition), s.need(definition, "", catalog.PromotionSend, definition.Head().Kind.Privilege(catalog.VerbView)))
	}
	return bundle, refusal.err()
}

// PushingAs returns the RemoteSystem that the caller stands for, if they may push the application.
func (c Caller) PushingAs(application string, definitions *catalog.Catalog) (*catalog.RemoteSystem, error) {
	if err := c.Need(catalog.PromotionReceive, application); err != nil {
		return nil, err
	}
	remote := definitions.RemoteOf(c.Name)
	if remote == nil {
		return nil, fault.New(fault.Forbidden, "no RemoteSystem at the receiver has user: %s, so that user cannot push", c.Name)
	}
	return remote, nil
}

// MayEditDirectly refuses the user of a RemoteSystem that has a pushAcceptor. It
// holds the privileges for its imports, and could otherwise go round the acceptor.
func (c Caller) MayEditDirectly(definitions *catalog.Catalog) error {
	if remote := definitions.RemoteOf(c.Name); remote != nil && remote.PushAcceptor != "" {
		return fault.New(fault.Forbidden, "User %s stands for a RemoteSystem that has a pushAcceptor, so it changes definitions only by promotion", c.Name)
	}
	return nil
}

// gates checks a change to a process that approves promotions.
func (r *review) gates(change catalog.Change) []missingPrivileges {
	if change.Action != catalog.Update || change.Ref.Kind != catalog.KindProcess || onlyDescriptionChanged(change) {
		return nil
	}
	return r.before.toControlGate(change.Ref)
}

// toControlGate returns what the caller lacks to decide how a process ends, if it is a
// RemoteSystem's reaction. That takes the same privileges as removing the reaction
// from the RemoteSystem.
func (s *side) toControlGate(process catalog.Ref) (lacks []missingPrivileges) {
	for _, link := range s.LinksTo(process) {
		if remote, ok := s.Get(link.From).(*catalog.RemoteSystem); ok {
			missing := slices.Concat(s.needVerb(remote, catalog.VerbEdit), s.grantedBy(remote), s.toSend(catalog.SecretsOf(remote)))
			for _, l := range missing {
				lacks = append(lacks, missingPrivileges{l.privileges, l.where, "that decides on the promotions of " + s.name(remote)})
			}
		}
	}
	return lacks
}
