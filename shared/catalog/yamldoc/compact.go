package yamldoc

import (
	"reflect"

	"go.yaml.in/yaml/v4"
)

// Compact is Format as people write it: a list of plain values is on one line, and so is each
// item of any other list.
func Compact(value any) string {
	root := toNode(reflect.ValueOf(value))
	for _, field := range root.Content {
		if field.Kind != yaml.SequenceNode || len(field.Content) == 0 || field.Content[0].Kind == yaml.ScalarNode {
			flow(field)
			continue
		}
		for _, item := range field.Content {
			flow(item)
		}
	}
	return dump(root)
}

func flow(node *yaml.Node) {
	if node.Kind != yaml.ScalarNode {
		node.Style = yaml.FlowStyle
	}
}
