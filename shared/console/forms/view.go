package forms

import (
	"cmp"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"rouse/shared/catalog/hours"
	"rouse/shared/console/web"
	"rouse/shared/text"
)

const (
	// maxTicks and maxMenu are the most options that are shown as checkboxes, and as a menu.
	maxTicks = 12
	maxMenu  = 100
	// maxOpenRows is the most rows that are shown unfolded.
	maxOpenRows     = 3
	maxSummaryChars = 120
)

// Fields are those of a definition or of a part of one. They are the data of the template "fields".
type Fields struct {
	Common, Rare []Item
	// RareSet lists the rare fields that have values, and RareOpen unfolds them.
	RareSet  string
	RareOpen bool
	Hidden   url.Values
}

// An Item is one field. Widget says which template shows it.
type Item struct {
	web.Control
	Widget string
	// Class makes it wide, or shows it only with some alternatives.
	Class string
	Focus bool
	// Ordered gives the values of a list buttons that move them.
	Ordered bool
	// Beside is a second control: the value of a secret, a pair's name, or the box that empties a list.
	Beside *web.Control
	// Fields are those of a group. Noun is what one of the Rows or Pairs is called.
	Fields *Fields
	Noun   string
	Rows   []Row
	Pairs  []Pair
}

// A Row is one of a list of groups, such as a route.
type Row struct {
	Title, Summary    string
	Errors            []string
	Open, Focus, Last bool
	Fields            Fields
}

// A Pair is a value under a name, such as a label.
type Pair struct {
	Name  web.Control
	Value Item
}

// Fields returns the form, ready to be shown.
func (f *Form) Fields() Fields {
	v := viewer{f.pickers, url.Values{}}
	fields := v.fields(f.root, f.prefix)
	fields.Hidden = v.hidden
	return fields
}

// A viewer turns nodes into what templates show.
type viewer struct {
	*pickers
	hidden url.Values
}

func (v viewer) fields(n *node, name string) (fields Fields) {
	var set []string
	alternatives, chooserShown := n.alternatives(), false
	for _, child := range n.children {
		at := join(name, child.key)
		if child.hidden {
			child.encode(at, v.hidden)
			continue
		}
		if child.exclusive && !chooserShown {
			fields.Common, chooserShown = append(fields.Common, chooser(n, name)), true
		}
		item := v.item(child, at)
		item.Hint = strings.TrimSpace(n.plainHint(child.field) + child.defaultSentence())
		if child.secret && item.Beside != nil {
			item.Hint = "Leave it empty for a new secret, or name one that is already stored."
		}
		item.Class += child.shownWith(alternatives)
		if child.common {
			fields.Common = append(fields.Common, item)
			continue
		}
		fields.Rare, fields.RareOpen = append(fields.Rare, item), fields.RareOpen || child.needsAttention()
		if !child.isBlank() {
			set = append(set, child.label)
		}
	}
	fields.RareSet, fields.RareOpen = strings.Join(set, ", "), fields.RareOpen || len(fields.Common) == 0
	return fields
}

func (f *field) defaultSentence() string {
	if f.defaultValue == "" || f.flag || f.choices != nil || f.valueType == reflect.TypeFor[bool]() {
		return ""
	}
	return " By default it is " + f.defaultValue + "."
}

func chooser(n *node, name string) Item {
	item := Item{Widget: "select", Class: "chooser", Control: web.Control{Name: name + chosenSuffix, Label: "Type", Value: n.chosen}}
	for _, f := range n.alternatives() {
		item.Options = append(item.Options, web.Option{Value: f.key, Label: cmp.Or(f.asChoice, f.label)})
	}
	return item
}

// shownWith returns the classes that hide a field unless an alternative that needs it is chosen.
// A field that merely goes with some stays in sight while it has a value.
func (n *node) shownWith(alternatives []*field) (classes string) {
	for i, f := range alternatives {
		if f == n.field || slices.Contains(strings.Fields(n.onlyWith), f.key) && n.isBlank() && !n.needsAttention() {
			classes += " with-" + strconv.Itoa(i+1)
		}
	}
	if classes == "" {
		return ""
	}
	return " depends" + classes
}

func (v viewer) item(n *node, name string) Item {
	item := Item{Control: web.Control{Name: name, Label: n.label, Errors: n.errors, Type: "text"}, Focus: n.hasFocus, Noun: n.noun}
	if exact := n.exact(); exact != "" {
		v.hidden.Set(name+exactSuffix, exact)
	}
	switch n.shape {
	case single:
		v.single(n, &item)
	case list:
		v.list(n, &item)
	case group:
		fields := v.fields(n, name)
		item.Widget, item.Fields = "group", &fields
	case pairs:
		item.Widget, item.Pairs = "pairs", v.pairs(n, name)
	case rows:
		item.Widget, item.Rows = "rows", v.rows(n, name)
	}
	if n.wide || item.Beside != nil || !slices.Contains([]string{"input", "select", "checkbox", "list"}, item.Widget) {
		item.Class = "whole"
	}
	return item
}

// filled holds the node's values, so that package web adds any that its options lack.
func (n *node) filled(name string) web.FilledForm {
	return web.FilledForm{Values: url.Values{name: n.values}, Errors: map[string][]string{name: n.errors}}
}

func (v viewer) single(n *node, item *Item) {
	options := v.options(n.field)
	item.Widget, item.Value, item.Options = "input", toLineFeeds.Replace(n.text()), options
	if n.namedForUser {
		item.Value = ""
	}
	switch {
	case n.flag:
		item.Widget = "checkbox"
	case n.long || strings.Contains(item.Value, "\n"):
		item.Widget = "textarea"
	case n.suggest == nil && len(options) <= maxMenu && (len(options) > 0 || n.names != ""):
		item.Widget, item.Control = "select", n.filled(item.Name).Choice(item.Name, n.label, "", slices.Concat([]web.Option{n.noChoice()}, options))
	case n.valueType == reflect.TypeFor[hours.Local]():
		// The picker of a browser drops what it cannot read, and has no seconds.
		if local, err := hours.ParseLocal(item.Value); item.Value == "" {
			item.Type = "datetime-local"
		} else if err == nil && local.Reading().Second() == 0 {
			item.Type, item.Value = "datetime-local", local.Reading().Format("2006-01-02T15:04")
		}
	case n.secret && v.maySetSecrets:
		item.Beside = &web.Control{
			Name: passwordPrefix + item.Name, Label: n.label, Type: "password", Value: n.password, Errors: n.passwordErrors,
			Hint: strings.TrimSpace(n.valueHint + " It is stored as a secret, and never shown again."),
		}
		if item.Value != "" {
			item.Beside.Hint += " Leave it empty to keep the secret as it is."
		}
		item.Label = "Secret's name"
	}
}

// noChoice is the option that leaves a field out.
func (f *field) noChoice() web.Option {
	switch {
	case f.required:
		return web.Option{Label: "Choose…"}
	case f.defaultValue != "":
		return web.Option{Label: "Default: " + cmp.Or(f.optionLabels[f.defaultValue], f.defaultValue)}
	}
	return web.Option{Label: cmp.Or(f.absent, "None")}
}

func (v viewer) list(n *node, item *Item) {
	item.Widget, item.Control = "list", n.filled(item.Name).Many(item.Name, n.label, "", v.options(n.field))
	item.Free, item.Ordered = n.suggest != nil && !n.unordered || len(v.options(n.field)) == 0, n.ordered
	if n.unordered && !item.Free && (len(item.Options) <= maxTicks || n.choices != nil) {
		item.Widget = "checkboxes"
	}
	if n.emptiable {
		item.Beside = &web.Control{Name: item.Name + emptySuffix, Label: cmp.Or(n.absent, "None at all")}
		if n.empty {
			item.Beside.Value = "true"
		}
	}
}

// pairs ends in a blank one, for the next.
func (v viewer) pairs(n *node, name string) (pairs []Pair) {
	for i, child := range append(slices.Clone(n.children), blank(n.member)) {
		at := join(name, strconv.Itoa(i))
		entry := web.Control{Name: at + entrySuffix, Label: cmp.Or(n.nameLabel, "Name"), Value: child.entry, Type: "text", Options: v.entries(n.field)}
		pairs = append(pairs, Pair{entry, v.item(child, at)})
	}
	v.hidden.Set(name+countSuffix, strconv.Itoa(len(pairs)))
	return pairs
}

func (v viewer) entries(f *field) []web.Option {
	if f.suggest == nil {
		return nil
	}
	return web.OptionsOf(f.suggest(v.pickers)...)
}

func (v viewer) rows(n *node, name string) (rows []Row) {
	for i, child := range n.children {
		rows = append(rows, Row{
			Title: n.rowTitle(i), Summary: text.CutChars(child.summary(), maxSummaryChars), Errors: child.errors,
			Open: len(n.children) <= maxOpenRows || child.needsAttention(), Focus: child.hasFocus, Last: i == len(n.children)-1,
			Fields: v.fields(child, join(name, strconv.Itoa(i))),
		})
	}
	v.hidden.Set(name+countSuffix, strconv.Itoa(len(rows)))
	return rows
}

// rowTitle is such as "Route 2" or "Check sshd".
func (n *node) rowTitle(i int) string {
	return strings.ToUpper(n.noun[:1]) + n.noun[1:] + " " + cmp.Or(n.children[i].rowName(), strconv.Itoa(i+1))
}

// summary stands for a row that is folded.
func (n *node) summary() string {
	var parts []string
	for _, child := range n.children {
		if child.common && child.key != "name" && n.saves(child) {
			parts = append(parts, strings.TrimSuffix(child.label+": "+text.OneLine(child.text()), ": "))
		}
	}
	return strings.Join(parts, " · ")
}

// IsLast reports whether a place in the list is its last.
func (item Item) IsLast(i int) bool { return i == len(item.Values)-1 }
