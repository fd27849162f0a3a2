package catalog

import (
	"fmt"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"rouse/shared/catalog/spelling"
	"rouse/shared/catalog/yamldoc"
)

// The rules that fields of several kinds share.

const maxScriptBytes = 64 << 10

func (h *Header) validate(f yamldoc.Field) {
	validateName(f.At("name"), h.Name)
	if h.Application != "" {
		validateName(f.At("application"), h.Application)
	}
}

func validateName(f yamldoc.Field, name string) {
	if name == "" {
		f.Errorf("is missing")
	} else if err := CheckName(name); err != nil {
		f.Errorf("%v", err)
	}
}

// normalizeNames checks a list of names, and gives those that are built in their standard spelling.
func normalizeNames(f yamldoc.Field, names []string, builtIn ...string) []string {
	for i, name := range names {
		validateName(f.Value(i), name)
		if standard, ok := among(name, builtIn); ok {
			names[i] = standard
		}
	}
	return f.Distinct(names, func(name string) string { return name })
}

// normalizeMailAddress returns the bare address, or "" after an error.
func normalizeMailAddress(f yamldoc.Field, written string) string {
	address, err := ParseAddress(written)
	if err != nil {
		f.Errorf("%v", err)
	}
	return address
}

func validateScript(f yamldoc.Field, script string) {
	if strings.TrimSpace(script) == "" {
		f.Errorf("is missing")
	}
	if strings.ContainsRune(script, '\u00a0') {
		f.Warn("holds a no-break space, as pasted from a web page, which a shell does not take for a space")
	}
	validateSize(f, len(script), maxScriptBytes)
}

func validateSize(f yamldoc.Field, size, limit int) {
	if size > limit {
		f.Errorf("must be at most %d KiB, not %d bytes", limit>>10, size)
	}
}

func validateCount(f yamldoc.Field, count, limit int) {
	if count > limit {
		f.Errorf("must have at most %d entries, not %d", limit, count)
	}
}

func atLeastASecond(f yamldoc.Field, d *Duration) {
	if d != nil && time.Duration(*d) < time.Second {
		f.Errorf("must be at least 1s, not %s", d)
	}
}

// onlyOneOf returns the one key that the mapping has, or "" after an error.
func onlyOneOf(f yamldoc.Field, holder string, keys ...string) string {
	only, choices := "", strings.Join(keys[:len(keys)-1], ", ")+" and "+keys[len(keys)-1]
	for _, key := range keys {
		switch at := f.At(key); {
		case at.Refused():
			return ""
		case at.Given() && only != "":
			at.Errorf("cannot be given with %s; %s has only one of %s", only, holder, choices)
			return ""
		case at.Given():
			only = key
		}
	}
	if only == "" {
		f.At(keys[0]).Errorf("is missing; %s needs one of %s", holder, choices)
	}
	return only
}

// oneOf puts an optional value in the spelling of the choice that it names.
func oneOf[T ~string](f yamldoc.Field, value *T, choices ...T) {
	if *value == "" {
		return
	}
	choice, err := choose(*value, choices)
	if err != nil {
		f.Errorf("%v", err)
		return
	}
	*value = choice
}

func choose[T ~string](value T, choices []T) (T, error) {
	if choice, ok := among(value, choices); ok {
		return choice, nil
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return "", fmt.Errorf("%s is unknown%s", yamldoc.Quote(string(value)), spelling.HintOrList(string(value), names))
}

// among finds a value in any letter case.
func among[T ~string](value T, choices []T) (choice T, ok bool) {
	for _, choice := range choices {
		if strings.EqualFold(strings.TrimSpace(string(value)), string(choice)) {
			return choice, true
		}
	}
	return "", false
}

// uniqueNames finds members of a list that share a name, in any letter case.
// It holds the line of each.
type uniqueNames map[string]int

func (u uniqueNames) add(f yamldoc.Field, name string) {
	if first, taken := u[strings.ToLower(name)]; taken {
		f.Errorf("is already used on line %d; names must differ by more than letter case", first)
		return
	}
	u[strings.ToLower(name)] = f.Place().Line
}

// No message about a URL repeats it, since it may hold a credential.

// validateWebURL returns an http or https URL with no credentials, or nil after an
// error. Instead says what to do about credentials.
func validateWebURL(f yamldoc.Field, written *string, instead string) *url.URL {
	validateTarget(f, written)
	u, err := url.Parse(*written)
	switch {
	case err != nil || !isWeb(u) || u.Hostname() == "":
		f.Errorf("must be a URL that starts with https:// or http:// and names a host")
	case u.Port() != "" && !isPort(u.Port()):
		f.Errorf("must have a port from 1 to 65535")
	case u.User != nil:
		refuseCredential(f, instead)
	}
	if f.Refused() {
		return nil
	}
	return u
}

func refuseCredential(f yamldoc.Field, instead string) {
	f.Errorf("holds a credential, which everyone who may view definitions could read; %s", instead)
}

func isWeb(u *url.URL) bool { return u.Scheme == "http" || u.Scheme == "https" }

func isPort(s string) bool {
	port, err := strconv.ParseUint(s, 10, 16)
	return err == nil && port > 0
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}
