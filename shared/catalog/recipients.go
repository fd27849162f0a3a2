package catalog

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rouse/shared/catalog/yamldoc"
	"rouse/shared/expression"
)

const (
	maxAddresses = 200
	// maxAddressFailures bounds the errors that one alert can put on its timeline.
	maxAddressFailures = 20
)

// FixedAddresses returns the stage's mail addresses that do not depend on the alert.
func (e *Escalation) FixedAddresses() []string {
	return slices.DeleteFunc(e.fixedRecipients(), func(address string) bool {
		_, named := SplitAddress(address)
		return named
	})
}

func (e *Escalation) fixedRecipients() []string {
	var addresses []string
	for _, entry := range e.Address {
		if address, fixed := expression.NewText(entry).Literal(); fixed {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// Recipients returns the bare, distinct addresses that the stage pages for the
// alert, and why any entry gave none. The fixed ones come first, so that
// nothing in an alert can push them past the limit. SplitAddress tells those
// that name a definition, which need not exist, from mail addresses.
func (e *Escalation) Recipients(alert expression.Alert) (addresses []string, failures []error) {
	addresses = e.fixedRecipients()
	for _, entry := range e.Address {
		t := expression.NewText(entry)
		if _, fixed := t.Literal(); fixed {
			continue
		}
		var errs []error
		addresses, errs = appendAddresses(addresses, t, alert)
		for _, err := range errs[:min(len(errs), maxAddressFailures-len(failures))] {
			failures = append(failures, fmt.Errorf("address %s: %w", yamldoc.Quote(entry), err))
		}
	}
	return addresses, failures
}

func appendAddresses(addresses []string, t expression.Text, alert expression.Alert) ([]string, []error) {
	result, err := t.RenderName(alert)
	if err != nil {
		return addresses, []error{err}
	}
	pieces := []string{result}
	if t.IsExpression() {
		pieces = listedAddress.FindAllString(result, yamldoc.MaxEntries)
	} else if _, named := SplitAddress(result); named && prefixOf(t.String()) == "" {
		return addresses, []error{fmt.Errorf("%s is not a mail address, and an alert cannot choose another type", yamldoc.Quote(result))}
	}
	var errs []error
	for _, piece := range pieces {
		address, err := parseRecipient(piece)
		switch {
		case err != nil:
			errs = append(errs, err)
		case slices.ContainsFunc(addresses, func(other string) bool { return addressKey(other) == addressKey(address) }):
		case len(addresses) >= maxAddresses:
			return addresses, append(errs, fmt.Errorf("%s and those after it are past the limit of %d addresses", address, maxAddresses))
		default:
			addresses = append(addresses, address)
		}
	}
	return addresses, errs
}

// listedAddress runs up to a comma or semicolon that is not in a quoted name.
var listedAddress = regexp.MustCompile(`(?:"[^"]*"|[^,;\s])(?:"[^"]*"|[^,;])*`)

func (e *Escalation) validateAddresses(f yamldoc.Field) {
	// With a nextExpression, a stage may be there only to choose the next.
	if e.OnlyWaits() && e.NextExpression.IsZero() && (e.Next == "" || e.Wait() == 0 && e.During.IsZero()) {
		f.Errorf("is missing; a stage needs someone to tell, or else a delay or during to wait for and a next stage")
	}
	for i, entry := range e.Address {
		e.Address[i] = normalizeAddressEntry(f.Value(i), entry)
	}
	e.Address = f.Distinct(e.Address, func(entry string) string {
		if _, fixed := expression.NewText(entry).Literal(); fixed {
			return addressKey(entry)
		}
		return entry
	})
	validateCount(f, len(e.Address), maxAddresses)
}

// normalizeAddressEntry checks an entry as far as that needs no alert. It makes a fixed one bare.
func normalizeAddressEntry(f yamldoc.Field, entry string) string {
	t, err := expression.ParseText(entry)
	if err != nil {
		f.Errorf("%s: %v", yamldoc.Quote(entry), err)
		return entry
	}
	if literal, fixed := t.Literal(); fixed {
		return expression.Escape(normalizeRecipient(f, literal))
	}
	if result := t.NonText(); result != "" {
		f.Warn(yamldoc.Quote(entry) + " gives " + result + ", and not an address")
	}
	if !t.IsExpression() && strings.Count(entry, "@") > 1 {
		f.Errorf("%s is more than one address; write a list", yamldoc.Quote(entry))
	}
	if err := checkPrefix(entry); err != nil {
		f.Errorf("%v", err)
	}
	for _, address := range writtenAddresses(t) {
		normalizeRecipient(f, address)
	}
	return entry
}
