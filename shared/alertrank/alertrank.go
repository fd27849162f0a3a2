// Package alertrank is the format of an alert's rank, which is all that the index of a
// list holds. A rank orders the alerts, and carries what is needed to filter and count
// them without reading each one.
//
// A rank is the band, the id, and then the facts, each a slash, a letter and a value:
//
//	d01JB2X3Y4Z5A6B7C8D9E0F1G2H/vd/tadhoc/sZm9vYmFyYmE/w/p/lq83Zk/u
//
// An alert that has not been saved since storage format 2 has only its id as its rank. One of
// format 3 has no labels and no people.
package alertrank

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"strconv"
	"strings"
	"time"

	"github.com/oklog/ulid/v2"

	"rouse/shared/alert"
	"rouse/shared/catalog"
)

// Unbanded starts the ranks that have no band, as it starts every id. They are those of
// resolved alerts and of earlier formats, and they sort below every band.
const Unbanded = "0"

// maxRankBytes is the limit of every store.
const maxRankBytes = 256

// Band starts the ranks of the unresolved alerts of a severity. A worse one sorts higher.
func Band(severity catalog.Severity) string {
	switch severity {
	case catalog.Info:
		return "a"
	case catalog.Warning:
		return "b"
	case catalog.Error:
		return "c"
	}
	return "d"
}

func severityOf(band string) catalog.Severity {
	switch band {
	case "a":
		return catalog.Info
	case "b":
		return catalog.Warning
	case "c":
		return catalog.Error
	}
	return catalog.Critical
}

// A Tag stands for a name, which may be half as long as a whole rank.
type Tag string

// TagOf returns the tag of a name. That of no name is empty.
func TagOf(name string) Tag {
	if name == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(name))
	return Tag(base64.RawURLEncoding.EncodeToString(sum[:8]))
}

// Facts are what a rank says of its alert. They should change only with its state, its severity
// or whom it pages, because a new rank costs DynamoDB two writes to the index.
type Facts struct {
	ID                  string
	Severity            catalog.Severity
	Type                catalog.SourceType
	Application, Source Tag
	Team                Tag
	// People stand for the PeopleTerms.
	Labels, People Marks
	// Silences stands for all that hold it together, if it is SILENCED.
	Silences Tag
	// Waits says that it waits for a person, and Paged that it has paged by itself or is a
	// group that has.
	Waits, Paged bool
	// Healed stands for its server, its check or else its source, and its reaction, if the reaction healed it.
	Healed Tag
	// Answered says that its page was acknowledged, after Wait.
	Answered bool
	Wait     time.Duration
}

// The letters of the facts. They are stored.
const (
	severityFact    = 'v'
	typeFact        = 't'
	applicationFact = 'a'
	sourceFact      = 's'
	silenceFact     = 'q'
	waitsFact       = 'w'
	pagedFact       = 'p'
	healedFact      = 'h'
	answeredFact    = 'k'
	teamFact        = 'm'
	labelsFact      = 'l'
	peopleFact      = 'u'
)

// FactsOf returns those of an alert.
func FactsOf(a *alert.Alert) Facts {
	f := Facts{
		ID: a.ID, Severity: severityOf(Band(a.Severity)), Type: a.Type, Application: TagOf(a.Application), Source: TagOf(a.Source),
		Waits: a.WaitsForPerson() || a.State == alert.Unrouted, Paged: !a.PagedAt.IsZero() && !a.PagedByGroup(),
		Team: TagOf(a.Team), Labels: marksOf(labelTerms(a)), People: marksOf(PeopleTerms(a)),
	}
	if a.State == alert.Silenced {
		f.Silences = TagOf(strings.Join(a.Silencing.Silences(), " "))
	}
	if a.Healed() {
		f.Healed = TagOf(a.Server + "\x00" + cmp.Or(a.Check, a.Source) + "\x00" + a.Repair.Reaction)
	}
	if f.Paged && !a.AcknowledgedAt.Before(a.PagedAt) {
		f.Answered, f.Wait = true, a.AcknowledgedAt.Sub(a.PagedAt).Truncate(time.Millisecond)
	}
	return f
}

// RaisedAt is when the alert's id was made.
func (f Facts) RaisedAt() time.Time {
	id, _ := ulid.Parse(f.ID) // A malformed id is older than every alert.
	return id.Timestamp()
}

// Of returns an alert's rank.
func Of(a *alert.Alert) string {
	f := FactsOf(a)
	var rank strings.Builder
	add := func(letter byte, holds bool, value string) {
		if holds {
			rank.WriteByte('/')
			rank.WriteByte(letter)
			rank.WriteString(value)
		}
	}
	if a.State != alert.Resolved {
		rank.WriteString(Band(f.Severity))
	}
	rank.WriteString(f.ID)
	add(severityFact, true, Band(f.Severity))
	add(typeFact, true, string(f.Type))
	add(applicationFact, f.Application != "", string(f.Application))
	add(sourceFact, f.Source != "", string(f.Source))
	add(silenceFact, f.Silences != "", string(f.Silences))
	add(waitsFact, f.Waits, "")
	add(pagedFact, f.Paged, "")
	add(healedFact, f.Healed != "", string(f.Healed))
	add(answeredFact, f.Answered, strconv.FormatInt(f.Wait.Milliseconds(), 10))
	add(teamFact, f.Team != "", string(f.Team))
	fits := func(marks Marks) bool { return rank.Len()+len("/x")+len(marks.joined) <= maxRankBytes }
	add(labelsFact, fits(f.Labels), f.Labels.joined)
	add(peopleFact, fits(f.People), f.People.joined)
	return rank.String()
}

// IDOf returns the id in a rank.
func IDOf(rank string) string {
	head, _, _ := strings.Cut(rank, "/")
	return head[max(len(head)-ulid.EncodedSize, 0):]
}

// Parse returns the facts in a rank. If that is of an earlier format, known is false and
// they hold only the id.
func Parse(rank string) (f Facts, known bool) {
	head, facts, known := strings.Cut(rank, "/")
	f.ID = head[max(len(head)-ulid.EncodedSize, 0):]
	// Facts are so short that a plain loop finds their ends sooner than a search does.
	for start, end := 0, 0; start < len(facts); start = end + 1 {
		for end = start; end < len(facts) && facts[end] != '/'; {
			end++
		}
		if end > start {
			f.set(facts[start], facts[start+1:end])
		}
	}
	return f, known
}

func (f *Facts) set(letter byte, value string) {
	switch letter {
	case severityFact:
		f.Severity = severityOf(value)
	case typeFact:
		f.Type = catalog.SourceType(value)
	case applicationFact:
		f.Application = Tag(value)
	case sourceFact:
		f.Source = Tag(value)
	case silenceFact:
		f.Silences = Tag(value)
	case waitsFact:
		f.Waits = true
	case pagedFact:
		f.Paged = true
	case healedFact:
		f.Healed = Tag(value)
	case teamFact:
		f.Team = Tag(value)
	case labelsFact:
		f.Labels = Marks{Known: true, joined: value}
	case peopleFact:
		f.People = Marks{Known: true, joined: value}
	case answeredFact:
		milliseconds, err := strconv.ParseInt(value, 10, 64)
		f.Answered, f.Wait = err == nil, time.Duration(milliseconds)*time.Millisecond
	}
}
