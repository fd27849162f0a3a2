// Package account gathers what a service's configuration becomes: definitions, overrides,
// silences, and notes on all that is not the same. What both services need is here, so their own
// packages only translate. It does no I/O.
package account

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/text"
)

const (
	maxDescriptionChars = 300
	// shortestKey is the shortest that can be a token.
	shortestKey = 20
)

// An Account is the result of a conversion.
type Account struct {
	// Service is its name as people write it.
	Service string
	// At is when the configuration was fetched.
	At time.Time

	Entries   []Entry
	Schedules []*Schedule
	Silences  []Silence
	// Keys are those that senders hold, by source.
	Keys  map[string]string
	Notes []Note

	// aliases says that senders may name definitions by the service's ids.
	aliases  bool
	names    map[catalog.Kind]*Names
	byID     map[foreignKey]string
	byName   map[foreignKey]string
	oldNames map[foreignKey]string
	users    map[string]*person
	teams    map[string]*team
	noted    map[Note]bool
	hasPhone bool
}

// An Entry is a definition, and the team whose file it belongs in, if any.
type Entry struct {
	Team       string
	Definition catalog.Definition
}

// A Silence holds the alerts of some sources once.
type Silence struct {
	Sources []string  `json:"sources"`
	From    time.Time `json:"from"`
	To      time.Time `json:"to"`
	Comment string    `json:"comment"`
}

// New returns an empty account. With aliases, definitions keep the service's ids for senders.
func New(service string, at time.Time, aliases bool) *Account {
	a := &Account{
		Service: service, At: at, Keys: map[string]string{}, aliases: aliases,
		names: map[catalog.Kind]*Names{}, byID: map[foreignKey]string{}, byName: map[foreignKey]string{},
		oldNames: map[foreignKey]string{}, users: map[string]*person{}, teams: map[string]*team{}, noted: map[Note]bool{},
	}
	a.names[catalog.KindUser] = NewNames(catalog.Administrator, catalog.Nobody)
	return a
}

// Add puts a definition in a team's file, or in the shared one for "".
func (a *Account) Add(team string, definition catalog.Definition) {
	a.Entries = append(a.Entries, Entry{team, definition})
}

// AddSilence plans a silence, unless it is over. One with no end lasts as long as Rouse allows.
func (a *Account) AddSilence(description string, sources []string, from, to time.Time) {
	const (
		longest     = 365 * 24 * time.Hour
		sourcesEach = 7 // Their names must fit in one match.
	)
	if !to.IsZero() && (!to.After(a.At) || to.Sub(from) < time.Second) {
		return
	}
	if from.Before(a.At) {
		from = a.At
	}
	if to.IsZero() || to.Sub(from) > longest {
		to = from.Add(longest)
		a.Note(Approximated, Subject("Maintenance", description), "It has no end within a year, and a silence must have one.", "Add another silence before this one ends.")
	}
	if len(sources) > 0 {
		a.Note(Changed, Subject("Maintenance", description), "It dropped the alerts that came. A silence holds them, and those that are unresolved page when it ends.", "Nothing, unless their senders never resolve them.")
	}
	comment := "Maintenance in " + a.Service + ": " + description
	for some := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(sources))), sourcesEach) {
		a.Silences = append(a.Silences, Silence{some, from.UTC().Truncate(time.Second), to.UTC().Truncate(time.Second), comment})
	}
}

// AddKey keeps the key that a source's senders hold, if the service showed it.
func (a *Account) AddKey(source, key string) {
	switch {
	case key == "":
	case key == text.RedactMark:
		a.Note(Changed, Subject(string(catalog.KindSource), source), "Its key is the one that the import used, which is saved nowhere.", "Adopt it with `rouse token create --source NAME --stdin`.")
	case len(key) < shortestKey:
		a.Note(MayPageFewer, Subject(string(catalog.KindSource), source), "Its key is too short to be adopted as a token.", "Create a token for it, and give that to its senders.")
	default:
		a.Keys[source] = key
	}
}

// Secrets returns the keys, which no file for git may have.
func (a *Account) Secrets() []string { return slices.Collect(maps.Values(a.Keys)) }

// tidyTexts shortens descriptions, and takes out any key that someone has pasted into one.
func (a *Account) tidyTexts() {
	secrets := a.Secrets()
	tidy := func(s *string) {
		if len(*s) >= shortestKey {
			*s = text.Redact(*s, slices.DeleteFunc(slices.Clone(secrets), func(key string) bool { return !strings.Contains(*s, key) }))
		}
		*s = text.CutChars(text.OneLine(*s), maxDescriptionChars)
	}
	for _, e := range a.Entries {
		tidy(&e.Definition.Head().Description)
	}
	for i := range a.Silences {
		tidy(&a.Silences[i].Comment)
	}
}

// A Level says how far something is from what the service did.
type Level int

// The levels, the gravest first.
const (
	// MayPageFewer is for what can leave someone unpaged whom the service would have paged.
	MayPageFewer Level = iota
	LeftOut
	Approximated
	Changed
)

// A Note is one line of the report.
type Note struct {
	Level Level
	// Subject names the thing, and may have the service's text in it. What and Do never do.
	Subject, What, Do string
}

// Subject names something of the service's.
func Subject(kind, name string) string {
	return fmt.Sprintf("%s %s", kind, text.CutChars(text.OneLine(name), 200))
}

// Note says what happened to something, and what to do about it.
func (a *Account) Note(level Level, subject, what, do string) {
	if note := (Note{level, subject, what, do}); !a.noted[note] {
		a.noted[note], a.Notes = true, append(a.Notes, note)
	}
}
