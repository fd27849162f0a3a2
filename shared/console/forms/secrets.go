package forms

import (
	"cmp"
	"strconv"
	"strings"

	"rouse/shared/catalog"
	"rouse/shared/engine/definitions"
)

// Secrets returns the values that were typed for the secrets which the definition names.
func (f *Form) Secrets() (secrets []definitions.NewSecret) {
	f.root.eachPassword(nil, func(n *node, _ []string) {
		secrets = append(secrets, definitions.NewSecret{Name: n.text(), Value: n.password})
	})
	return secrets
}

// nameSecrets names each secret that has only a value, as in "channel.ops.secret.12". The number is
// that of the coming revision, so no earlier definition of the same name has such a secret.
func (f *Form) nameSecrets() {
	f.root.eachPassword([]string{f.kind.ShortName(), f.Get("name")}, func(n *node, place []string) {
		if len(n.values) == 0 || n.namedForUser {
			number := "." + strconv.Itoa(f.pickers.view.Revision()+1)
			name := catalog.NameFrom(strings.Join(place, "."))
			n.values, n.namedForUser = []string{name[:min(len(name), maxStemBytes)] + number}, true
		}
	})
}

// maxStemBytes leaves a name room for its number.
const maxStemBytes = 110

// eachPassword visits the nodes that have one, outside the alternatives that were not chosen.
func (n *node) eachPassword(place []string, visit func(n *node, place []string)) {
	if n.password != "" {
		visit(n, place)
	}
	for i, child := range n.children {
		if !child.exclusive || child.key == n.chosen {
			child.eachPassword(append(place, cmp.Or(child.entry, child.rowName(), n.step(i))), visit)
		}
	}
}

// rowName is the name of a row that has one, such as a check.
func (n *node) rowName() string {
	if name := n.child("name"); name != nil && n.key == "" {
		return name.text()
	}
	return ""
}
