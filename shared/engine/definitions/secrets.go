package definitions

import (
	"fmt"
	"slices"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/records"
	"rouse/shared/engine/secrets"
	"rouse/shared/fault"
)

// maxNewSecrets leaves a commit room for the largest revision.
const maxNewSecrets = 10

// A NewSecret is a value for a secret, which is stored with an edit or not at all.
type NewSecret struct{ Name, Value string }

// setSecrets comes before the edit's review, as if the caller had set them first.
func (ed Edit) setSecrets(t *records.Tx, caller access.Caller) error {
	if len(ed.secrets) > maxNewSecrets {
		return fault.New(fault.Invalid, "at most %d secrets can be set at once, not %d", maxNewSecrets, len(ed.secrets))
	}
	values := map[string]string{}
	for _, secret := range ed.secrets {
		if value, repeated := values[secret.Name]; repeated && value != secret.Value {
			return fault.New(fault.Invalid, "the secret %s is given two different values", secret.Name)
		}
		values[secret.Name] = secret.Value
		set := secrets.Store
		if ed.Preview {
			set = secrets.MayStore
		}
		if err := set(t, caller, secret.Name, secret.Value); err != nil {
			return err
		}
	}
	return nil
}

// sharedSecretWarnings says which other definitions would get the new values too.
func (ed Edit) sharedSecretWarnings(caller access.Caller, p access.Proposal) (warnings catalog.Problems) {
	for _, secret := range ed.secrets {
		for _, definition := range p.After.All() {
			ref := definition.Head().Ref()
			if p.Named[ref] || !slices.Contains(catalog.SecretsOf(definition), secret.Name) {
				continue
			}
			other := "another definition"
			if viewable(caller, definition) != nil {
				other = ref.String()
			}
			warnings = append(warnings, catalog.Problem{Message: fmt.Sprintf("The secret %s is also used by %s, which would get the new value too.", secret.Name, other)})
			break
		}
	}
	return warnings
}
