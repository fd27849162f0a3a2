package secrets

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fxamacker/cbor/v2"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/catalog/scheme"
	"rouse/shared/encryption"
	"rouse/shared/engine/audit"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/store"
	"rouse/shared/text"
)

func key(name string) store.Key { return store.Key{Partition: partition, Sort: "secret/" + name} }

const (
	partition      = "secrets"
	maxSecretBytes = 16 << 10
	// withheld stands for output that may hold a secret.
	withheld = "(left out, since the encryption key could not be used to take secrets out of it; run rouse doctor)"
)

// A Secret is what may be shown of one.
type Secret struct {
	Name  string    `json:"name"`
	SetAt time.Time `json:"setAt"`
	SetBy string    `json:"setBy"`
}

// A Record is a secret as it is stored.
type Record struct {
	Secret
	Value cbor.RawMessage `json:"value"`
	// FeedsProgram is what the function of that name says of an encrypted value.
	FeedsProgram bool `json:"feedsProgram,omitzero"`
}

func (r *Record) value() *cbor.RawMessage { return &r.Value }

func (r *Record) encrypt(t *records.Tx, place store.Key) error {
	feeds, err := r.feedsProgram(t, place)
	if err != nil {
		return err
	}
	r.Value, err = encrypt(t, place, r.Value)
	r.FeedsProgram = feeds && isEncrypted(r.Value)
	return err
}

func (r *Record) feedsProgram(t *records.Tx, place store.Key) (bool, error) {
	if isEncrypted(r.Value) {
		return r.FeedsProgram, nil
	}
	value, err := reveal[string](t, place, r.Value)
	return scheme.FeedsProgram(AsURL(value)), err
}

// Set stores a value that goes only to the agent or endpoint that needs it.
func (svc *Service) Set(ctx context.Context, caller access.Caller, name, value string) (Secret, error) {
	return records.Transact(ctx, svc.db, func(t *records.Tx) (Secret, error) { return set(t, caller, name, value) })
}

// Store is Set as part of a larger commit.
func Store(t *records.Tx, caller access.Caller, name, value string) error {
	_, err := set(t, caller, name, value)
	return err
}

// MayStore returns the error with which Store would refuse, if any.
func MayStore(t *records.Tx, caller access.Caller, name, value string) error {
	switch err := mayChange(t, caller, name); {
	case err != nil:
		return err
	case value == "" || len(value) > maxSecretBytes:
		return fault.New(fault.Invalid, "the value has %d bytes; a secret has 1 to %d", len(value), maxSecretBytes)
	case strings.ContainsRune(value, 0):
		return fault.New(fault.Invalid, "the value holds a NUL character, which no script can be given")
	}
	return nil
}

func set(t *records.Tx, caller access.Caller, name, value string) (Secret, error) {
	if err := MayStore(t, caller, name, value); err != nil {
		return Secret{}, err
	}
	return changeSecret(t, caller, name, "set", func(t *records.Tx, record *Record) error {
		*record = Record{Secret: Secret{Name: name, SetAt: t.Now, SetBy: caller.String()}, Value: records.Encode(&value)}
		records.Put(t, store.Item{Key: key(name)}, record)
		return record.encrypt(t, key(name))
	})
}

// Delete forgets a secret. What refers to it fails from then on, and says why.
func (svc *Service) Delete(ctx context.Context, caller access.Caller, name string) (Secret, error) {
	return records.Transact(ctx, svc.db, func(t *records.Tx) (Secret, error) {
		if err := mayChange(t, caller, name); err != nil {
			return Secret{}, err
		}
		return changeSecret(t, caller, name, "deleted", func(t *records.Tx, record *Record) error {
			if record.Name == "" {
				return fault.New(fault.NotFound, "there is no secret %s", name)
			}
			record.Value = nil
			t.Remove(key(name))
			return nil
		})
	})
}

func mayChange(t *records.Tx, caller access.Caller, name string) error {
	if err := caller.Need(catalog.SecretSet, access.Everywhere); err != nil {
		return err
	}
	if err := catalog.CheckName(name); err != nil {
		return fault.New(fault.Invalid, "the secret's name: %v", err)
	}
	current, err := t.Catalog()
	if err != nil {
		return err
	}
	return caller.MaySetSecret(name, current.Catalog)
}

func changeSecret(t *records.Tx, caller access.Caller, name, did string, change func(*records.Tx, *Record) error) (Secret, error) {
	h, err := t.Head()
	if err != nil {
		return Secret{}, err
	}
	record, err := records.LoadOrZero[Record](t, key(name))
	if err != nil {
		return Secret{}, err
	}
	former := record.Value
	if err := change(t, record); err != nil {
		return Secret{}, err
	}
	if former != nil && !bytes.Equal(former, record.Value) {
		t.Ctx = store.Erasing(t.Ctx)
	}
	h.Secrets++
	t.SaveHead(h)
	return record.Secret, audit.Record(t, caller.String(), catalog.SecretSet, "secret "+name, did)
}

// List lists the secrets by name, without their values.
func (svc *Service) List(ctx context.Context, caller access.Caller, paging records.Paging) (records.Page[*Secret], error) {
	if err := caller.Need(catalog.SecretUse, access.Everywhere); err != nil && !caller.Has(catalog.SecretSet, access.Everywhere) {
		return records.Page[*Secret]{}, err
	}
	return records.Query[Secret](ctx, svc.db, partition, store.Range{Prefix: key("").Sort, After: paging.After, Limit: paging.Limit})
}

func load(t *records.Tx, name string) (*Record, error) {
	record, err := records.Load[Record](t, key(name))
	if err == nil && record == nil {
		return nil, fault.New(fault.Conflict, "the secret %s is not set; set it with rouse secret set %[1]s", name)
	}
	return record, err
}

// Value returns a value, or refuses if it is not set.
func Value(t *records.Tx, name string) (string, error) {
	record, err := load(t, name)
	if err != nil {
		return "", err
	}
	return reveal[string](t, key(name), record.Value)
}

// NeedSet refuses if one of the secrets is not set. It needs no encryption key.
func NeedSet(t *records.Tx, names ...string) error {
	for _, name := range names {
		if _, err := load(t, name); err != nil {
			return err
		}
	}
	return nil
}

// AsURL drops the byte order mark and line end of a value that was read from a file.
func AsURL(value string) string { return strings.Trim(value, "\ufeff \t\r\n") }

// FeedsProgram is scheme.FeedsProgram for a channel's secret. It needs no encryption key,
// so that saving an alert never does.
func FeedsProgram(t *records.Tx, name string) (bool, error) {
	record, err := load(t, name)
	if err != nil {
		return false, err
	}
	return record.feedsProgram(t, key(name))
}

// Environment turns the secrets that a definition names into variables.
func Environment(t *records.Tx, secrets map[string]string) (map[string]string, error) {
	if len(secrets) == 0 {
		return nil, nil
	}
	values := map[string]string{}
	for _, variable := range slices.Sorted(maps.Keys(secrets)) {
		var err error
		if values[variable], err = Value(t, secrets[variable]); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// Redact takes the secrets that a script was given out of what it printed. Without the
// encryption key it drops all the output, since the result must still count.
func Redact(t *records.Tx, output string, secrets map[string]string) (string, error) {
	return redactWith(t, output, secrets, text.Redact)
}

// RedactSoFar is Redact for a script that still runs, and may be halfway through printing a secret.
func RedactSoFar(t *records.Tx, output string, secrets map[string]string) (string, error) {
	return redactWith(t, output, secrets, func(output string, values []string) string {
		return text.Redact(text.WithoutUnfinishedSecret(output, values), values)
	})
}

func redactWith(t *records.Tx, output string, secrets map[string]string, redact func(output string, values []string) string) (string, error) {
	if output == "" {
		return "", nil
	}
	var values []string
	for _, name := range secrets {
		value, err := Value(t, name)
		if encryption.IsKeyError(err) {
			t.DB.Log.Error("a script's output is left out", "error", err)
			return withheld, nil
		}
		if err != nil && !fault.Is(err, fault.Conflict) {
			return "", err
		}
		values = append(values, value)
	}
	return redact(output, values), nil
}
