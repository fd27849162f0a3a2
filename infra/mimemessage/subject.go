package mimemessage

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"rouse/shared/text"
)

const (
	// maxWord leaves room for a field's name in a line of 998 (RFC 5322).
	maxWord = 900
	// wordBytes makes an encoded word that fits beside "Subject: ".
	wordBytes = 36
)

// encodeText makes one line of any text, in ASCII words short enough to fold.
// go-mail alone will not do: it leaves all ASCII as it is, even a word too
// long for a line, or one that a reader would take for an encoded word.
func encodeText(s string) string {
	s = text.OneLine(strings.ToValidUTF8(s, "\uFFFD"))
	if isPlain(s) {
		return s
	}
	var words []string
	for s != "" {
		end := min(wordBytes, len(s))
		for end < len(s) && !utf8.RuneStart(s[end]) {
			end--
		}
		words = append(words, "=?utf-8?b?"+base64.StdEncoding.EncodeToString([]byte(s[:end]))+"?=")
		s = s[end:]
	}
	return strings.Join(words, " ")
}

func isPlain(s string) bool {
	for word := range strings.SplitSeq(s, " ") {
		if len(word) > maxWord {
			return false
		}
	}
	return IsASCII(s) && !strings.Contains(s, "=?")
}
