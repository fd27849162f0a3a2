package catalog

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"rouse/shared/catalog/yamldoc"
	"rouse/shared/expression"
	"rouse/shared/text"
)

const (
	maxGroupBy      = 20
	maxCaptionChars = 100 // of each value
)

// Group returns the key that the source's alerts share if they belong together,
// as 64 hex digits, and a line that says what they have in common. A missing
// label counts as empty. Both are "" if the source has no groupBy.
func (s *Source) Group(alert expression.Alert) (key, caption string) {
	if len(s.GroupBy) == 0 {
		return "", ""
	}
	parts := []string{s.Name}
	var pairs []string
	for _, name := range s.GroupBy {
		value := alert.Value(name)
		parts = append(parts, name, value)
		pairs = append(pairs, name+"="+text.CutChars(text.OneLine(value), maxCaptionChars))
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%+q", parts))
	return hex.EncodeToString(sum[:]), strings.Join(pairs, ", ")
}

func (s *Source) validateGroupBy(f yamldoc.Field) {
	for i, name := range s.GroupBy {
		if err := expression.CheckValueName(name); err != nil {
			f.Value(i).Errorf("%s %v", yamldoc.Quote(name), err)
		} else if label, ok := strings.CutPrefix(name, "labels."); ok && !isLabelName(label) {
			f.Value(i).Errorf("%s does not end in a label's name", yamldoc.Quote(name))
		}
	}
	s.GroupBy = f.Distinct(s.GroupBy, func(name string) string { return name })
	validateCount(f, len(s.GroupBy), maxGroupBy)
}
