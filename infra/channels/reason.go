package channels

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"rouse/infra/safehttp"
	"rouse/shared/text"
)

const (
	maxReasonBytes = 200
	// Shorter runs of letters are in any text, so only a whole word of them counts.
	minSubstringLetters = 4
)

// A redactor keeps a URL out of messages. It holds the URL's words, in lower case.
type redactor []string

// newRedactor leaves out the scheme and the options' names, which are the service's.
func newRedactor(address *url.URL) redactor {
	password, _ := address.User.Password()
	parts := []string{address.User.Username(), password, address.Host, address.Opaque, address.Path, address.Fragment}
	for option := range strings.SplitSeq(address.RawQuery, "&") {
		value := option[strings.Index(option, "=")+1:]
		decoded, _ := url.QueryUnescape(value)
		parts = append(parts, value, decoded)
	}
	return strings.FieldsFunc(strings.ToLower(strings.Join(parts, " ")), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

var plainWord = regexp.MustCompile(`^(?:[A-Za-z][a-z]{1,15}(?:_[a-z]{1,15}){0,5}(?:'[a-z]{1,2})?|a|API|HTTP|ID|JSON|SID|SMS|URL)$`)

// explain adds to a message the plain words of someone else's reason. Nobody can
// list the encodings in which a service may echo a URL, but none yields plain words.
func (r redactor) explain(message, reason string) string {
	words := strings.Fields(text.Cut(reason, 10*maxReasonBytes))
	for i, word := range words {
		if bare := strings.Trim(word, `.,:;!"'()`); !plainWord.MatchString(bare) || r.reveals(bare) {
			words[i] = "…"
		}
	}
	kept := strings.Join(slices.Compact(words), " ")
	if kept == "" || kept == "…" {
		return message
	}
	return message + ": " + text.Cut(kept, maxReasonBytes)
}

func (r redactor) reveals(word string) bool {
	holds := func(whole, part string) bool {
		return whole == part || len(part) >= minSubstringLetters && strings.Contains(whole, part)
	}
	for piece := range strings.SplitSeq(strings.ToLower(word), "_") {
		if slices.ContainsFunc(r, func(secret string) bool { return holds(secret, piece) || holds(piece, secret) }) {
			return true
		}
	}
	return false
}

// reasonIn finds where a service says why, in JSON or in plain text.
func reasonIn(answer []byte) string {
	if bytes.HasPrefix(bytes.TrimSpace(answer), []byte("<")) {
		return ""
	}
	if !json.Valid(answer) {
		return string(answer)
	}
	var said struct {
		Description, ErrorDescription, Message, Msg, ErrMsg, Error, Info string
		Errors                                                           []string
	}
	var nested struct{ Error struct{ Message string } }
	// A field of another type stays empty, and the rest are still read.
	_, _ = json.Unmarshal(answer, &said), json.Unmarshal(answer, &nested)
	return cmp.Or(said.Description, said.ErrorDescription, strings.Join(said.Errors, "; "),
		said.Message, said.Msg, said.ErrMsg, said.Error, nested.Error.Message, said.Info)
}

// connectionError describes the error in its own words, since Go's errors name the host.
func connectionError(err error) error {
	if errors.Is(err, safehttp.ErrLinkLocal) {
		return refusal("%v", safehttp.ErrLinkLocal)
	}
	for _, ours := range []error{context.Canceled, errDryRun} {
		if errors.Is(err, ours) {
			return ours
		}
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New("the host's name could not be resolved")
	}
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		return fmt.Errorf("no answer came in time: %w", context.DeadlineExceeded)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return errors.New("the server's certificate is not trusted, has expired or is for another name")
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return errors.New("the server does not use TLS; for a service, add disabletls=yes to the URL")
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return fmt.Errorf("the connection failed: %w", errno)
	}
	return errors.New("the connection failed before an answer came")
}
