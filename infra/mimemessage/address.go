package mimemessage

import (
	"fmt"
	"net/mail"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

// maxAddress is the longest address that SMTP carries (RFC 5321).
const maxAddress = 254

// An Address is parsed once, for both the envelope and the header.
type Address struct {
	// Envelope is the address as a mail service is told it: without name or
	// angle brackets, quoted where need be, and with its domain in Punycode.
	Envelope string
	header   *mail.Address
}

// ParseAddress reads one address, with or without a name.
func ParseAddress(address string) (Address, error) {
	parsed, err := normalize(address)
	if err != nil {
		return Address{}, err
	}
	bracketed := (&mail.Address{Address: parsed.Address}).String()
	return Address{Envelope: bracketed[1 : len(bracketed)-1], header: parsed}, nil
}

// Named returns the address with the name that readers see.
func (a Address) Named(name string) Address {
	a.header = &mail.Address{Name: name, Address: a.header.Address}
	return a
}

// Domain returns what follows the @ of a bare address.
func Domain(address string) string { return address[strings.LastIndexByte(address, '@')+1:] }

// IsASCII reports whether every mail service can carry s. An Envelope is not
// ASCII if it has other characters before its @, which have no ASCII form.
func IsASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}

func normalize(address string) (*mail.Address, error) {
	parsed, err := mail.ParseAddress(address)
	if err != nil {
		return nil, fmt.Errorf("%q is not a mail address: %w", address, err)
	}
	if domain := Domain(parsed.Address); !IsASCII(domain) {
		punycode, err := idna.Lookup.ToASCII(domain)
		if err != nil {
			return nil, fmt.Errorf("%q has no valid domain: %w", address, err)
		}
		parsed.Address = strings.TrimSuffix(parsed.Address, domain) + punycode
	}
	if len(parsed.Address) > maxAddress || len(parsed.Name) > maxAddress {
		return nil, fmt.Errorf("%.40q... is longer than %d bytes", address, maxAddress)
	}
	return parsed, nil
}
