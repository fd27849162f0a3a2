package api

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"rouse/shared/access"
)

const (
	routingKeyHeader = "X-Routing-Key"
	// maxTokensTried bounds the reads that a refused request can cause.
	maxTokensTried = 3
	// longestKeyMatch is at least the length of what keysInBody match.
	longestKeyMatch = 50 + access.MaxKeyChars
)

var (
	// tokenInText takes = for part of a key only at its end, so that it finds the key in token=KEY.
	tokenInText = regexp.MustCompile(`[\w.~+/-]{20,}=*`)
	// keysInBody find the key of PagerDuty's Events API v2 or v1, also in what is not JSON.
	keysInBody = []*regexp.Regexp{
		regexp.MustCompile(`routing_key\W{1,32}([\w.~+/=-]{20,128})[^\w.~+/=-]`),
		regexp.MustCompile(`service_key\W{1,32}([\w.~+/=-]{20,128})[^\w.~+/=-]`),
	}
	// secretInPath matches a token, and the secret of a ping URL or a link.
	secretInPath = regexp.MustCompile(`[\w-]{20,}`)
)

func isToken(secret string) bool { return access.CheckKey(secret) == nil }

// webhookToken is the bearer token, or the password of basic authentication.
func webhookToken(r *http.Request) string {
	_, password, _ := r.BasicAuth()
	return cmp.Or(bearerOf(r), strings.TrimSpace(password))
}

// basicKey finds the key in basic credentials, where it may be the password, the user, or all of them.
func basicKey(credentials string) string {
	decoded, _ := base64.StdEncoding.DecodeString(strings.TrimSpace(credentials)) // What is not base64 holds no key.
	user, password, _ := strings.Cut(strings.TrimSpace(string(decoded)), ":")
	if isToken(password) || user == "" {
		return password
	}
	return user
}

// inQuery returns a key from the URL, where nobody escapes its +.
func inQuery(r *http.Request, name string) string {
	return strings.ReplaceAll(strings.TrimSpace(r.URL.Query().Get(name)), " ", "+")
}

// tokensInHeaders finds what may be a token wherever a sender may have put it, rightly or not.
func tokensInHeaders(r *http.Request) []string {
	authorization := r.Header.Get("Authorization")
	if scheme, credentials, _ := strings.Cut(authorization, " "); strings.EqualFold(scheme, "Basic") {
		authorization = basicKey(credentials)
	}
	return tokenInText.FindAllString(authorization+" "+r.Header.Get(routingKeyHeader), maxTokensTried)
}

// tokensIn is tokensInHeaders for the URL too.
func tokensIn(r *http.Request) []string {
	found := slices.Concat(tokensInHeaders(r), tokenInText.FindAllString(r.URL.RawQuery, maxTokensTried), secretInPath.FindAllString(r.URL.Path, maxTokensTried))
	found = slices.DeleteFunc(found, func(candidate string) bool { return !isToken(candidate) })
	return found[:min(len(found), maxTokensTried)]
}

// A keyFinder passes a body through, and calls found with the first key of PagerDuty's in it.
// So the sender is known while the body arrives, and even if it proves unfit.
type keyFinder struct {
	io.Reader
	// found is nil once it has been called.
	found func(key string)
	tail  []byte
}

func (f *keyFinder) Read(p []byte) (int, error) {
	n, err := f.Reader.Read(p)
	if f.found != nil {
		f.search(p[:n])
	}
	return n, err
}

func (f *keyFinder) search(more []byte) {
	// A key may lie across two reads.
	seam := slices.Concat(f.tail, more[:min(len(more), longestKeyMatch)])
	for _, part := range [][]byte{seam, more} {
		for _, pattern := range keysInBody {
			if match := pattern.FindSubmatch(part); match != nil {
				f.found(string(match[1]))
				f.found = nil
				return
			}
		}
	}
	if len(more) > longestKeyMatch {
		seam = more
	}
	f.tail = bytes.Clone(seam[max(0, len(seam)-longestKeyMatch):])
}
