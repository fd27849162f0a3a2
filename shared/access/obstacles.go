package access

import "rouse/shared/catalog"

// An Obstacle keeps a user from editing or deleting a definition, though a role grants them that.
type Obstacle string

// The obstacles. Each follows a user's name in a sentence.
const (
	NoObstacle Obstacle = ""
	// LacksView holds in the console, whose editors start from what they show.
	LacksView Obstacle = "may not view it"
	// LacksLent holds for a definition that acts as a user, such as a stage with an actionSubject.
	LacksLent Obstacle = "lacks some privileges of the user whom it acts as"
)

// Obstacle returns what keeps the caller from using their own Edit or Delete on a definition.
func (c Caller) Obstacle(to catalog.Definition, definitions *catalog.Catalog) Obstacle {
	head := to.Head()
	switch {
	case !c.Has(head.Kind.Privilege(catalog.VerbEdit), head.Application) && !c.Has(head.Kind.Privilege(catalog.VerbDelete), head.Application):
		return NoObstacle
	case !c.MayView(to):
		return LacksView
	case len(newSide(c, definitions, nil).grantedBy(to)) > 0:
		return LacksLent
	}
	return NoObstacle
}

// ObstacleFor is the Obstacle of another user. It follows from all their roles, so only a caller
// who SeesAllHolders is told.
func (c Caller) ObstacleFor(user string, to catalog.Definition, definitions *catalog.Catalog) Obstacle {
	other, err := Identify(User(user), definitions)
	if err != nil || to == nil || !c.SeesAllHolders() {
		return NoObstacle
	}
	return other.Obstacle(to, definitions)
}

// SeesAllHolders reports whether the caller may view every user and every role.
func (c Caller) SeesAllHolders() bool {
	return c.Has(catalog.KindUser.Privilege(catalog.VerbView), Everywhere) && c.Has(catalog.KindRole.Privilege(catalog.VerbView), Everywhere)
}
