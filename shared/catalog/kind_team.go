package catalog

import "rouse/shared/catalog/yamldoc"

// A Team is a group of users who own alerts. Its alerts get its `application`, so roles follow
// the team. Being a member grants no privilege.
type Team struct {
	Header
	Aliased
	// Up to 200 users. The address `team:NAME` pages them all.
	Members []string `json:"members,omitempty" names:"User"`
	// The first stage for the team's alerts. Without it, they page all the members.
	Escalation string `json:"escalation,omitempty" names:"AlertEscalation"`
}

// Team returns the Team of that name, or nil.
func (c *Catalog) Team(name string) *Team { return lookup[*Team](c, KindTeam, name) }

// FirstStage is the name, for Stage, of the stage at which the team's alerts start. It is empty if
// the team can page nobody.
func (t *Team) FirstStage() string {
	if t.Escalation == "" && len(t.Members) > 0 {
		return TeamAddress + t.Name
	}
	return t.Escalation
}

func (t *Team) validate(f yamldoc.Field) {
	members := f.At("members")
	for i, name := range t.Members {
		refuseAdministrator(members.Value(i), name)
	}
	t.Members = normalizeNames(members, t.Members)
	validateCount(members, len(t.Members), maxAddresses)
}

func (t *Team) references(f yamldoc.Field) []reference {
	references := listReferences(f.At("members"), KindUser, t.Members)
	if t.Escalation == "" {
		for i := range references {
			references[i].warningOf = unreachableUserWarning
		}
	}
	return append(references, reference{from: f.At("escalation"), to: Ref{KindEscalation, t.Escalation}})
}
