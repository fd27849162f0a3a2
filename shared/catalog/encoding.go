package catalog

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"rouse/shared/catalog/yamldoc"
)

// Encode returns the catalog as JSON, for Decode. Equal catalogs give equal bytes.
func (c *Catalog) Encode() ([]byte, error) {
	byKind := make(map[Kind][]Definition, len(c.names))
	for kind := range c.names {
		byKind[kind] = c.OfKind(kind)
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false) // scripts are full of < > and &
	err := encoder.Encode(byKind)
	return out.Bytes(), err
}

// Decode reads what Encode wrote. It does not validate, so that a revision
// which was once accepted stays readable under stricter rules.
func Decode(data []byte) (*Catalog, error) {
	var byKind map[string]json.RawMessage
	if err := json.Unmarshal(data, &byKind); err != nil {
		return nil, fmt.Errorf("read catalog: %w", err)
	}
	definitions := map[Ref]Definition{}
	for kind, encoded := range byKind {
		spec, err := findKind(kind)
		if err != nil {
			return nil, fmt.Errorf("read catalog: %w", err)
		}
		list := reflect.New(reflect.SliceOf(reflect.TypeOf(spec.empty()).Elem()))
		if err := unmarshalStrictly(encoded, list.Interface()); err != nil {
			return nil, fmt.Errorf("read catalog: %s: %w", kind, err)
		}
		for _, item := range list.Elem().Seq2() {
			definition := item.Addr().Interface().(Definition)
			definitions[Ref{spec.kind, definition.Head().Name}] = definition
		}
	}
	return index(definitions), nil
}

// DecodeJSON reads the JSON of one definition, without validating it.
func DecodeJSON(data []byte) (Definition, error) {
	var head Header
	if err := json.Unmarshal(data, &head); err != nil {
		return nil, fmt.Errorf("read definition: %w", err)
	}
	spec, err := findKind(string(head.Kind))
	if err != nil {
		return nil, fmt.Errorf("read definition: %w", err)
	}
	definition := spec.empty()
	if err := unmarshalStrictly(data, definition); err != nil {
		return nil, fmt.Errorf("read %s: %w", head.Ref(), err)
	}
	return definition, nil
}

// unmarshalStrictly refuses the fields of a newer Rouse, which the next apply
// would otherwise lose.
func unmarshalStrictly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// YAML returns a definition as one document, which Apply reads back unchanged.
func YAML(definition Definition) string { return yamldoc.Format(definition) }

// Documents returns definitions as one file of YAML.
func Documents(definitions []Definition) string {
	documents := make([]string, len(definitions))
	for i, definition := range definitions {
		documents[i] = YAML(definition)
	}
	return strings.Join(documents, "---\n")
}
