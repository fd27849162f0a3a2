package api

import (
	"fmt"

	"rouse/shared/protocol"
)

// checkShape finds, without decoding it, where JSON first nests too deep or has
// too many values in its lists and objects.
func checkShape(content []byte, maxValues int) error {
	depth, values, inString := 0, 0, false
	for i := 0; i < len(content); i++ {
		switch c := content[i]; {
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			i++
		case inString:
		case c == '{' || c == '[':
			values++
			depth++
			if depth > protocol.MaxNesting {
				return fmt.Errorf("at byte %d the body nests over the limit of %d deep", i, protocol.MaxNesting)
			}
		case c == '}' || c == ']':
			depth--
		case c == ',':
			values++
		}
		if values > maxValues {
			return fmt.Errorf("at byte %d the body has over the limit of %d values", i, maxValues)
		}
	}
	return nil
}
