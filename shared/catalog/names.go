package catalog

import (
	"errors"
	"fmt"
	"net/mail"
	"regexp"
	"strings"
	"unicode"

	"rouse/shared/catalog/yamldoc"
)

const (
	maxNameBytes    = 128
	maxAddressBytes = 254
)

var validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]*$`)

// CheckName says why s cannot be a name. Names go into URL paths and store keys.
func CheckName(s string) error {
	switch {
	case s == "":
		return errors.New("a name cannot be empty")
	case len(s) > maxNameBytes:
		return fmt.Errorf("%s is longer than %d bytes", yamldoc.Quote(s), maxNameBytes)
	case !validName.MatchString(s):
		return fmt.Errorf("%s is not a valid name; use A-Z, a-z, 0-9, _ . and -, and start with a letter or digit", yamldoc.Quote(s))
	}
	return nil
}

func isName(s string) bool { return CheckName(s) == nil }

var addressType = regexp.MustCompile(`^\w+:`)

// ParseAddress reads a@b or Name <a@b>, and returns the bare mail address with
// its domain in lower case.
func ParseAddress(s string) (string, error) {
	s = strings.TrimSpace(s)
	if prefix := addressType.FindString(s); prefix != "" {
		return "", fmt.Errorf("%s has the unknown type %s; write a mail address, such as duty@example.com", yamldoc.Quote(s), yamldoc.Quote(prefix))
	}
	parsed, err := mail.ParseAddress(s)
	if err != nil && strings.Count(s, "@") > 1 && strings.ContainsAny(s, ",; \n") {
		return "", fmt.Errorf("%s is more than one address; write a list, such as [a@example.com, b@example.com]", yamldoc.Quote(s))
	}
	if err != nil || !standsBare(parsed.Address) {
		return "", fmt.Errorf("%s is not a mail address; write one such as duty@example.com", yamldoc.Quote(s))
	}
	if len(parsed.Address) > maxAddressBytes {
		return "", fmt.Errorf("%s is longer than %d bytes", yamldoc.Quote(s), maxAddressBytes)
	}
	local, domain, _ := strings.Cut(parsed.Address, "@")
	return local + "@" + strings.ToLower(domain), nil
}

// standsBare is false for an address that needs quoting or has invisible characters.
func standsBare(address string) bool {
	again, err := mail.ParseAddress(address)
	return err == nil && again.Address == address &&
		!strings.ContainsFunc(address, func(r rune) bool { return !unicode.IsPrint(r) })
}
