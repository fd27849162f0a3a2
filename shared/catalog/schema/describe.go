package schema

import (
	"encoding/json"
	"regexp"
	"sync"
)

// A Field is what the schema says of one field.
type Field struct {
	// Description is in Markdown.
	Description string
	// Choices are the values that it can have, if they are a fixed few.
	Choices []string
}

var (
	typeReference = regexp.MustCompile(`"#/definitions/(\w+)"`)
	fields        = sync.OnceValue(readFields)
)

// Describe returns what is known of a field. The object is a kind, or the name of a struct inside one.
func Describe(object, key string) Field { return fields()[object+"."+key] }

func readFields() map[string]Field {
	var document struct {
		Definitions map[string]struct {
			Properties map[string]json.RawMessage
			AnyOf      []struct{ Enum []string }
		}
	}
	// The schema is generated, and tests read it.
	_ = json.Unmarshal([]byte(JSON), &document)
	all := map[string]Field{}
	for object, definition := range document.Definitions {
		for key, property := range definition.Properties {
			var field Field
			_ = json.Unmarshal(property, &field)
			if id := typeReference.FindSubmatch(property); id != nil {
				if forms := document.Definitions[string(id[1])].AnyOf; len(forms) > 0 {
					field.Choices = forms[0].Enum
				}
			}
			all[object+"."+key] = field
		}
	}
	return all
}
