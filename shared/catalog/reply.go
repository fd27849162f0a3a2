package catalog

import (
	"strings"
	"unicode/utf8"

	"rouse/shared/catalog/yamldoc"
	"rouse/shared/text"
)

// A Reply is an answer that a source's alerts offer. Run names the reaction
// that it starts, if any.
type Reply struct {
	Name string `json:"name" short:"true"`
	Run  string `json:"run,omitempty"`
}

func unsuitedToReply(target Definition) string {
	process := target.(*Process)
	switch {
	case process.ReactionType != ReactionAny:
		return "cannot be run by a reply; give it reactionType: Any"
	case process.HasPlacelessScript():
		return "has a script with nowhere to run; give it a server or a queue"
	}
	return process.needsInput("a reply")
}

const (
	maxReplies    = 20
	maxReplyChars = 64
)

// validateReplyName checks the name of a reply, which people type and read on a button.
func validateReplyName(f yamldoc.Field, name *string, others uniqueNames) {
	*name = strings.TrimSpace(*name)
	switch {
	case *name == "":
		f.Errorf("cannot be empty")
	case utf8.RuneCountInString(*name) > maxReplyChars || text.OneLine(*name) != *name:
		f.Errorf("%s must be one line of at most %d characters, with single spaces", yamldoc.Quote(*name), maxReplyChars)
	}
	others.add(f, *name)
}
