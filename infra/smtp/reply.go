package smtp

import (
	"net/textproto"
	"regexp"
	"slices"
	"strings"

	"rouse/shared/text"
)

var enhancedStatus = regexp.MustCompile(`^[45]\.\d{1,3}\.\d{1,3}$`)

// A parsedReply is a server's reply, in lower case, ready to be searched.
type parsedReply struct {
	code int
	// status is the enhanced status code (RFC 3463) without its class: "1.1" for 5.1.1.
	status    string
	addresses []string
	// prose has a space before and after each word. Addresses, hosts and links are
	// left out, so that mail to relay-team@example.com is judged like any other.
	prose string
}

func parseReply(reply *textproto.Error) parsedReply {
	r := parsedReply{code: reply.Code}
	var prose []string
	for word := range strings.FieldsSeq(strings.ToLower(text.OneLine(reply.Msg))) {
		word = strings.Trim(word, `#()<>.,:;'"!`)
		switch {
		case r.status == "" && enhancedStatus.MatchString(word):
			r.status = word[2:]
		case strings.Contains(word, "@"):
			r.addresses = append(r.addresses, word)
		case !strings.Contains(word, ".") || strings.HasPrefix(word, "storedrv."):
			// Exchange gives its reason as a dotted name.
			prose = append(prose, word)
		}
	}
	r.prose = " " + strings.Join(prose, " ") + " "
	return r
}

func (r parsedReply) permanent() bool { return r.code/100 == 5 }

func (r parsedReply) says(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(r.prose, phrase) })
}

func (r parsedReply) names(address string) bool {
	return slices.Contains(r.addresses, strings.ToLower(address))
}

// hasStatus takes whole statuses, such as "1.1", and subjects, such as "1".
func (r parsedReply) hasStatus(statuses ...string) bool {
	subject, _, _ := strings.Cut(r.status, ".")
	return slices.Contains(statuses, r.status) || slices.Contains(statuses, subject)
}
