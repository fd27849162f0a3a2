package access

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/fault"
)

// A Token is what is stored of a credential: its hash, never its secret.
type Token struct {
	ID        string    `json:"id"`
	Hash      []byte    `json:"hash"`
	Subject   Subject   `json:"subject"`
	CreatedAt time.Time `json:"createdAt"`
	CreatedBy string    `json:"createdBy"`
	// Revision was in force when the token was made.
	Revision int `json:"revision,omitzero"`
	// Incarnation tells its server or source from others that have had the name.
	Incarnation int `json:"incarnation,omitzero"`
}

// A DeletedError refuses a genuine token, because its server or source has been deleted. So
// the sender is known. It is also a fault.Unauthenticated.
type DeletedError struct {
	Subject Subject
	// Replaced says that another now has the name.
	Replaced bool
}

func (e *DeletedError) Error() string {
	flag := "--source"
	if e.Subject.Kind == catalog.KindServer {
		flag = "--server"
	}
	create := fmt.Sprintf("rouse token create %s %s", flag, e.Subject.Name)
	if e.Replaced {
		return fmt.Sprintf("the token was made for an earlier %s, which has been deleted; make one for the new one with %s, or restore the earlier one with rouse rollback", e.Subject, create)
	}
	return fmt.Sprintf("%s has been deleted; restore it and its tokens with rouse undelete, or apply it again and make a new token with %s", e.Subject, create)
}

func (e *DeletedError) Unwrap() error { return fault.New(fault.Unauthenticated, "%s", e.Error()) }

// NewToken returns a token and its secret: 32 hex characters, the form that
// clients of other pagers expect of a key.
func NewToken(subject Subject, by string, now time.Time) (token *Token, secret string) {
	var random [16]byte
	rand.Read(random[:])
	secret = hex.EncodeToString(random[:])
	return TokenOf(secret, subject, by, now), secret
}

// TokenOf returns the token with a given secret.
func TokenOf(secret string, subject Subject, by string, now time.Time) *Token {
	hash := sha256.Sum256([]byte(secret))
	return &Token{ID: TokenID(secret), Hash: hash[:], Subject: subject, CreatedAt: now, CreatedBy: by}
}

// The limits of a key that is adopted. Anyone may try keys, and a token's id is part of its hash,
// so it must be too long to guess.
const (
	MinKeyChars = 20
	MaxKeyChars = 128
)

// keyForm has the characters of a bearer token.
var keyForm = regexp.MustCompile(`^[A-Za-z0-9_.~+/=-]*$`)

// CheckKey says why a key cannot be a token's secret. It does not repeat the key.
func CheckKey(key string) error {
	switch {
	case !keyForm.MatchString(key):
		return fault.New(fault.Invalid, "the key must be one word of letters, digits and - _ . ~ + / =, with no quotes and nothing before it")
	case len(key) < MinKeyChars:
		return fault.New(fault.Invalid, "the key is too short to be a secret: it has %d characters, and needs %d; give its senders a new token instead", len(key), MinKeyChars)
	case len(key) > MaxKeyChars:
		return fault.New(fault.Invalid, "the key has %d characters, and the limit is %d", len(key), MaxKeyChars)
	}
	return nil
}

// TokenID returns the id of the token with the secret. An id is safe to show.
func TokenID(secret string) string {
	hash := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(hash[:8])
}

// Matches reports whether secret is the token's.
func (t *Token) Matches(secret string) bool {
	hash := sha256.Sum256([]byte(secret))
	return subtle.ConstantTimeCompare(hash[:], t.Hash) == 1
}

// Clone returns a copy that shares nothing.
func (t *Token) Clone() *Token {
	c := *t
	c.Hash = slices.Clone(t.Hash)
	return &c
}
