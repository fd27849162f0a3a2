package catalog

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"rouse/shared/catalog/spelling"
	"rouse/shared/catalog/yamldoc"
)

// Promotable is false of the kinds that belong to one instance.
func (k Kind) Promotable() bool {
	return slices.Contains([]Kind{KindEscalation, KindSource, KindCheckSet, KindProcess, KindHeartbeat}, k)
}

// Bundle returns what a promotion of the application sends, by kind and name:
// its definitions, or all for "", and what they depend on. What is not
// Promotable stays behind, and so does what only it depends on.
func (c *Catalog) Bundle(application string) ([]Definition, error) {
	all, taken, applications := c.All(), map[Ref]bool{}, map[string]bool{}
	for _, definition := range all {
		head := definition.Head()
		applications[head.Application] = true
		if application == "" || head.Application == application {
			c.gather(head.Ref(), taken)
		}
	}
	switch {
	case len(taken) > 0:
		return slices.DeleteFunc(all, func(d Definition) bool { return !taken[d.Head().Ref()] }), nil
	case application == "":
		return nil, errors.New("there is nothing to promote; servers, users and the like stay in their instance")
	case applications[application]:
		return nil, fmt.Errorf("the application %s has nothing to promote; servers, users and the like stay in their instance", yamldoc.Quote(application))
	}
	hint := spelling.Hint(application, slices.Sorted(maps.Keys(applications)))
	return nil, fmt.Errorf("no definition has the application %s%s", yamldoc.Quote(application), hint)
}

func (c *Catalog) gather(ref Ref, taken map[Ref]bool) {
	if taken[ref] || !ref.Kind.Promotable() {
		return
	}
	taken[ref] = true
	for _, link := range c.Links(ref) {
		c.gather(link.To, taken)
	}
}
