package access

import (
	"slices"

	"rouse/shared/catalog"
)

// A Holding is what one role grants on a definition, and who has that role.
type Holding struct {
	Role string
	// Defined is nil for a built-in role.
	Defined *catalog.Role
	// Verbs may be none: the role covers the application, and grants nothing on the kind.
	Verbs []catalog.Verb
	Users []string
	// Within says that the caller has all that the role grants, and so could hand it out.
	Within bool
}

// Holdings returns the roles in the caller's view that cover a definition's application, the built-in ones first.
func (c Caller) Holdings(of *catalog.Header, definitions *catalog.Catalog) (holdings []Holding) {
	members := map[string][]string{catalog.RoleAdmin: {catalog.Administrator}}
	for _, user := range c.Visible(catalog.KindUser, definitions) {
		for _, role := range user.(*catalog.User).Roles {
			members[role] = append(members[role], user.Head().Name)
		}
	}
	for _, name := range catalog.BuiltInRoles() {
		holdings = append(holdings, Holding{Role: name})
	}
	for _, definition := range c.Visible(catalog.KindRole, definitions) {
		if role := definition.(*catalog.Role); len(role.Applications) == 0 || slices.Contains(role.Applications, of.Application) {
			holdings = append(holdings, Holding{Role: role.Name, Defined: role})
		}
	}
	for i, h := range holdings {
		holder := h.soleHolder()
		holdings[i].Verbs, holdings[i].Users, holdings[i].Within = verbsOn(holder, of), members[h.Role], len(excess(holder, c)) == 0
	}
	return holdings
}

// identifyDefined is Identify for a user who is known to be among the definitions.
func identifyDefined(user Subject, definitions *catalog.Catalog) Caller {
	caller, err := Identify(user, definitions)
	if err != nil {
		panic(err)
	}
	return caller
}

// soleHolder stands for someone who has the role and no other.
func (h Holding) soleHolder() Caller {
	someone := User("someone")
	world := []catalog.Definition{&catalog.User{Header: catalog.Header{Kind: someone.Kind, Name: someone.Name}, Roles: []string{h.Role}}}
	if h.Defined != nil {
		world = append(world, h.Defined)
	}
	return identifyDefined(someone, catalog.Of(world...))
}

func verbsOn(caller Caller, of *catalog.Header) []catalog.Verb {
	return slices.DeleteFunc(catalog.Verbs(),
		func(verb catalog.Verb) bool { return !caller.Has(of.Kind.Privilege(verb), of.Application) })
}

// A Reach is the effect that a change of Roles and Users has on one user's privileges.
type Reach struct {
	User         string
	Gains, Loses []Grant
	// Keeps is what they may do afterwards to the definition that was asked about.
	Keeps []catalog.Verb
	// Obstacle keeps them from using some of that.
	Obstacle Obstacle
	// Others counts the other definitions of its kind on which their privileges change.
	Others int
}

// A Grant is privileges in some applications or, with none, in all.
type Grant struct {
	Privileges   []catalog.Privilege
	Applications []string
}

// Reaches says whose privileges some changes would change. Only the definitions that
// the caller may view are counted.
func (c Caller) Reaches(changes []catalog.Change, of *catalog.Header, definitions *catalog.Catalog) (reaches []Reach) {
	world, touched := slices.Concat(c.Visible(catalog.KindUser, definitions), c.Visible(catalog.KindRole, definitions)), map[catalog.Ref]bool{}
	before := catalog.Of(world...)
	for _, change := range changes {
		touched[change.Ref] = true
		if change.After != nil {
			world = append(world, change.After)
		}
	}
	after, peers := catalog.Of(world...), c.Visible(of.Kind, definitions)
	for _, definition := range before.OfKind(catalog.KindUser) {
		user := definition.(*catalog.User)
		if touched[user.Ref()] || slices.ContainsFunc(user.Roles, func(role string) bool { return touched[catalog.Ref{Kind: catalog.KindRole, Name: role}] }) {
			subject := User(user.Name)
			reach := compareUser(identifyDefined(subject, before), identifyDefined(subject, after), of, peers)
			reach.Obstacle = c.ObstacleFor(user.Name, definitions.Get(of.Ref()), after)
			reaches = append(reaches, reach)
		}
	}
	return reaches
}

func compareUser(was, is Caller, of *catalog.Header, peers []catalog.Definition) Reach {
	reach := Reach{User: is.Name, Gains: excess(is, was), Loses: excess(was, is), Keeps: verbsOn(is, of)}
	differs := map[string]bool{} // by application
	for _, peer := range peers {
		head := peer.Head()
		if _, known := differs[head.Application]; !known {
			differs[head.Application] = !slices.Equal(verbsOn(was, head), verbsOn(is, head))
		}
		if differs[head.Application] && head.Name != of.Name {
			reach.Others++
		}
	}
	return reach
}

// excess returns what one caller may do and another may not.
func excess(more, less Caller) (grants []Grant) {
	for _, privilege := range catalog.Privileges() {
		if more.NeedSomewhere(privilege) != nil || less.Has(privilege, Everywhere) {
			continue
		}
		where := more.Applications(privilege)
		if where != nil {
			where = slices.DeleteFunc(where, func(application string) bool { return less.Has(privilege, application) })
			if len(where) == 0 {
				continue
			}
		}
		i := slices.IndexFunc(grants, func(g Grant) bool { return slices.Equal(g.Applications, where) })
		if i < 0 {
			i, grants = len(grants), append(grants, Grant{Applications: where})
		}
		grants[i].Privileges = append(grants[i].Privileges, privilege)
	}
	return grants
}
