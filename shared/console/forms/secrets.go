package forms

import (
	"cmp"
	"strings"

	"rouse/shared/engine/definitions"
)

// Secrets returns the values that were typed for the secrets which the definition names.
func (f *Form) Secrets() (secrets []definitions.NewSecret) {
	f.root.eachPassword(nil, func(n *node, _ []string) {
		secrets = append(secrets, definitions.NewSecret{Name: n.text(), Value: n.password})
	})
	return secrets
}

// nameSecrets names a secret that has only a value after the definition and the field, as in
// "channel.ops.secret". The kind keeps it from replacing the secret of another definition.
func (f *Form) nameSecrets() {
	f.root.eachPassword([]string{f.kind.ShortName(), f.Get("name")}, func(n *node, place []string) {
		if len(n.values) == 0 && f.Get("name") != "" {
			n.values = []string{strings.Join(place, ".")}
		}
	})
}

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
