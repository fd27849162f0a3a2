package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"rouse/shared/catalog/spelling"
)

// The limits of a catalog. MaxBytes is of what Encode returns.
const (
	MaxDefinitions = 20_000
	MaxBytes       = 4 << 20
)

// A Catalog is a set of definitions that agree with each other. It never
// changes, so it is safe for concurrent use.
type Catalog struct {
	definitions map[Ref]Definition
	names       map[Kind][]string        // sorted
	sources     map[SourceType][]*Source // in the order in which they are tried
	queues      map[Ref][]string         // by member, sorted
	linksTo     func() map[Ref][]Link    // built when first needed
	called      func() calledIndex       // likewise
	former      map[Ref]Ref              // what has been renamed, by the names that it had
}

// Empty returns a catalog with no definitions.
func Empty() *Catalog { return index(map[Ref]Definition{}) }

// Of returns a catalog of just these definitions, which need not agree with each
// other. It is for asking questions of, and never for putting in force.
func Of(definitions ...Definition) *Catalog {
	byRef := make(map[Ref]Definition, len(definitions))
	for _, definition := range definitions {
		byRef[definition.Head().Ref()] = definition
	}
	return index(byRef)
}

func index(definitions map[Ref]Definition) *Catalog {
	c := &Catalog{definitions: definitions, names: map[Kind][]string{}, sources: map[SourceType][]*Source{}}
	for ref, definition := range definitions {
		c.names[ref.Kind] = append(c.names[ref.Kind], ref.Name)
		if source, ok := definition.(*Source); ok && source.AlertType() != SourceAdhoc {
			c.sources[source.Type] = append(c.sources[source.Type], source)
		}
	}
	for names := range maps.Values(c.names) {
		slices.Sort(names)
	}
	for sources := range maps.Values(c.sources) {
		slices.SortFunc(sources, func(a, b *Source) int {
			return cmp.Or(cmp.Compare(a.Rank(), b.Rank()), cmp.Compare(a.Name, b.Name))
		})
	}
	c.linksTo, c.called = sync.OnceValue(c.indexLinks), sync.OnceValue(c.indexCalled)
	c.queues = map[Ref][]string{}
	for _, name := range c.names[KindQueue] {
		for _, member := range c.Queue(name).members() {
			c.queues[member] = append(c.queues[member], name)
		}
	}
	return c
}

// Len returns the number of definitions.
func (c *Catalog) Len() int { return len(c.definitions) }

// Get returns a definition, or nil.
func (c *Catalog) Get(ref Ref) Definition { return c.definitions[ref] }

// OfKind returns the definitions of a kind, by name.
func (c *Catalog) OfKind(kind Kind) []Definition {
	definitions := make([]Definition, len(c.names[kind]))
	for i, name := range c.names[kind] {
		definitions[i] = c.Get(Ref{kind, name})
	}
	return definitions
}

// All returns every definition, by kind and name.
func (c *Catalog) All() []Definition {
	var definitions []Definition
	for _, kind := range Kinds() {
		definitions = append(definitions, c.OfKind(kind)...)
	}
	return definitions
}

// Suggest returns "; did you mean X?" if a definition has a name like ref's, or "".
func (c *Catalog) Suggest(ref Ref) string { return spelling.Hint(ref.Name, c.names[ref.Kind]) }

// SuggestCase is Suggest for a reader who may not view the definitions: it gives
// away only a name that differs from ref's in letter case.
func (c *Catalog) SuggestCase(ref Ref) string {
	for _, name := range c.names[ref.Kind] {
		if strings.EqualFold(name, ref.Name) {
			return spelling.Hint(ref.Name, []string{name})
		}
	}
	return ""
}

// Current returns the name now of what was called ref before it was renamed, and otherwise ref.
func (c *Catalog) Current(ref Ref) Ref { return cmp.Or(c.former[ref], ref) }

func lookup[T Definition](c *Catalog, kind Kind, name string) T {
	definition, _ := c.Get(Ref{kind, name}).(T)
	return definition
}

// Escalation returns the AlertEscalation of that name, or nil.
func (c *Catalog) Escalation(name string) *Escalation {
	return lookup[*Escalation](c, KindEscalation, c.Current(Ref{KindEscalation, name}).Name)
}

// Source returns the AlertSource of that name, or nil.
func (c *Catalog) Source(name string) *Source {
	return lookup[*Source](c, KindSource, c.Current(Ref{KindSource, name}).Name)
}

// Server returns the ProcessServer of that name, or nil.
func (c *Catalog) Server(name string) *Server { return lookup[*Server](c, KindServer, name) }

// Process returns the ProcessDefinition of that name, or nil.
func (c *Catalog) Process(name string) *Process { return lookup[*Process](c, KindProcess, name) }

// User returns the User of that name, or nil.
func (c *Catalog) User(name string) *User { return lookup[*User](c, KindUser, name) }

// Settings returns the settings, which are the defaults if none are defined.
func (c *Catalog) Settings() *Settings {
	if settings := lookup[*Settings](c, KindSettings, settingsName); settings != nil {
		return settings
	}
	return &Settings{Header: Header{Kind: KindSettings, Name: settingsName}}
}
