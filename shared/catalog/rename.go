package catalog

import (
	"encoding"
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"rouse/shared/catalog/yamldoc"
)

// Rename returns the catalog with a definition under a new name, in those that refer to it too.
// An error is always Problems.
func (c *Catalog) Rename(ref Ref, name string) (*Catalog, error) {
	if err := CheckName(name); err != nil {
		return nil, generalProblem("the new name: %v", err)
	}
	if c.Get(Ref{ref.Kind, name}) != nil {
		return nil, generalProblem("that name is taken; choose another")
	}
	holders := []Ref{ref}
	for _, link := range c.LinksTo(ref) {
		if link.From != ref && link.From != holders[len(holders)-1] {
			holders = append(holders, link.From)
		}
	}
	var rewritten []Definition
	for _, holder := range holders {
		rewritten = append(rewritten, withRenamed(c.Get(holder), ref, name))
	}
	rewritten[0].Head().Name = name
	// A name that could not be replaced is now a reference to nothing, which this refuses.
	next, _, err := c.Edit([]File{{Content: Documents(rewritten)}}, holders[1:], holders[:1])
	return next, err
}

// withRenamed returns a copy of a definition that has name wherever it referred to ref.
func withRenamed(definition Definition, ref Ref, name string) Definition {
	// A definition of a catalog has been through both.
	encoded, _ := json.Marshal(definition)
	copied, _ := DecodeJSON(encoded)
	source, ok := definition.(referrer)
	if !ok {
		return copied
	}
	for _, r := range source.references(newDocument(definition).Root()) {
		if r.to != ref {
			continue
		}
		value := valueAt(reflect.ValueOf(copied), r.from.Problem("").About.Path)
		text := replaceName(yamldoc.Text(value), ref, name)
		if parsed, ok := value.Addr().Interface().(encoding.TextUnmarshaler); ok {
			_ = parsed.UnmarshalText([]byte(text)) // It is read again, and judged then.
		} else {
			value.SetString(text)
		}
	}
	return copied
}

// valueAt follows a path such as "/routes/2/team" through structs and lists.
func valueAt(v reflect.Value, path string) reflect.Value {
	for step := range strings.SplitSeq(path[1:], "/") {
		v = reflect.Indirect(v)
		if i, err := strconv.Atoi(step); err == nil {
			v = v.Index(i)
			continue
		}
		fields := reflect.VisibleFields(v.Type())
		i := slices.IndexFunc(fields, func(f reflect.StructField) bool { return strings.HasPrefix(f.Tag.Get("json")+",", step+",") })
		v = v.FieldByIndex(fields[i].Index)
	}
	return v
}

// literal matches a string in an expression, with any comparison that it is part of.
var literal = regexp.MustCompile(`([=!]==?\s*)?("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')(\s*[=!]=)?`)

// replaceName takes a name, an address, or an expression or script. In the last two it leaves a
// string that is only compared, since that is the value of something else, such as a label.
func replaceName(text string, ref Ref, name string) string {
	replace := func(written string) string {
		if to, _ := SplitAddress(written); to == ref || strings.TrimSpace(written) == ref.Name {
			return strings.TrimSuffix(strings.TrimSpace(written), ref.Name) + name
		}
		return written
	}
	return literal.ReplaceAllStringFunc(replace(text), func(found string) string {
		parts := literal.FindStringSubmatch(found)
		if parts[1] != "" || parts[3] != "" {
			return found
		}
		return found[:1] + replace(found[1:len(found)-1]) + found[:1]
	})
}

// WithFormerNames returns a catalog in which Current knows what has been renamed.
func (c *Catalog) WithFormerNames(former map[Ref]Ref) *Catalog {
	with := *c
	with.former = map[Ref]Ref{}
	for was, is := range former {
		if c.Get(was) == nil && c.Get(is) != nil {
			with.former[was] = is
		}
	}
	return &with
}

// CurrentAddress is Current for an address such as team:db.
func (c *Catalog) CurrentAddress(address string) string {
	if ref, named := SplitAddress(address); named && c.Current(ref) != ref {
		return prefixOf(address) + c.Current(ref).Name
	}
	return address
}

// Mentioning returns the definitions whose conditions, templates or matches have a name as a word.
// They may or may not mean the definition of that name.
func (c *Catalog) Mentioning(name string) (found []Definition) {
	word := regexp.MustCompile(`[^\w.-]` + regexp.QuoteMeta(name) + `[^\w.-]`)
	for _, definition := range c.All() {
		if mentions(reflect.ValueOf(definition), word, false) {
			found = append(found, definition)
		}
	}
	return found
}

func mentions(v reflect.Value, word *regexp.Regexp, inMatch bool) bool {
	switch v = reflect.Indirect(v); v.Kind() {
	case reflect.String:
		return inMatch && word.MatchString(" "+v.String()+" ")
	case reflect.Slice, reflect.Map:
		for _, member := range v.Seq2() {
			if mentions(member, word, inMatch) {
				return true
			}
		}
	case reflect.Struct:
		if _, ok := v.Interface().(encoding.TextMarshaler); ok {
			return word.MatchString(" " + yamldoc.Text(v) + " ")
		}
		for field, value := range v.Fields() {
			if field.IsExported() && mentions(value, word, field.Name == "Match") {
				return true
			}
		}
	}
	return false
}

// RollBackWarnings returns those that an apply would give of the change to an earlier catalog.
func (c *Catalog) RollBackWarnings(earlier *Catalog) Problems {
	var restated []Definition
	var opened, deleted []Ref
	for _, change := range Diff(c, earlier) {
		if change.After == nil {
			deleted = append(deleted, change.Ref)
		} else {
			restated, opened = append(restated, change.After), append(opened, change.Ref)
		}
	}
	var files []File
	if len(restated) > 0 {
		files = []File{{Content: Documents(restated)}}
	}
	// What was accepted once is not refused now.
	_, warnings, _ := c.Edit(files, opened, deleted)
	return warnings
}
