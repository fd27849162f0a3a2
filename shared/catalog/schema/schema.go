// Package schema holds the JSON Schema of definitions and Tests, for editors.
//
// This package's tests generate schema.json and docs/reference/fields.md from the
// structs that YAML is decoded into. After changing one of those, run
//
//	go test ./shared/catalog/schema -run Reference -update
//
// The first paragraph of the comment on a struct or a field is its description.
// Any later paragraph is only for readers of the code. These tags on a field say
// what its validation does; they do not change it.
//
//	required:"true"   the field must be given
//	exclusive:"true"  exactly one of the struct's fields with this tag must be given
//	default:"30s"     the value in force when the field is absent
//	names:"Queue"     the value is the name of a definition of that kind
//	is:"shell"        the value's type, where the Go type does not say it
//	range:"1-1000"    the bounds of a number
package schema

import _ "embed"

// JSON is the schema, in draft 7, which is the one that editors know best.
//
//go:embed schema.json
var JSON string
