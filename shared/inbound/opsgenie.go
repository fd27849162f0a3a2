package inbound

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"rouse/shared/alert"
	"rouse/shared/alertevent"
	"rouse/shared/catalog"
	"rouse/shared/fault"
	"rouse/shared/text"
)

// The labels that hold Opsgenie's own fields.
const (
	priorityLabel = "priority"
	tagsLabel     = "tags"
	sourceLabel   = "source"
	entityLabel   = "entity"
)

const (
	// defaultPriority is Opsgenie's. Its severity does not depend on the source's words, so that it wakes someone.
	defaultPriority = "P3"
	defaultSeverity = catalog.Error
	// maxNoteChars is Opsgenie's limit.
	maxNoteChars = 25_000
	maxUserChars = 100
)

// A FieldError refuses one field or parameter of a request to Opsgenie's API. It is also a fault.Invalid.
type FieldError struct{ Field, Problem string }

func (e *FieldError) Error() string { return fmt.Sprintf("'%s' %s", e.Field, e.Problem) }

func (e *FieldError) Unwrap() error { return fault.New(fault.Invalid, "%s", e.Error()) }

// opsgenieBody has the fields of all the requests to the Alert API.
type opsgenieBody struct {
	Message, Alias, Description, Entity, Source, Priority, User, Note, EndTime looseText

	Tags    looseList
	Details fields
	// Teams is from the API's first version, and some senders still have it.
	Responders, Teams oneOrMore[opsgenieResponder]
}

// A oneOrMore is a list, or one value that stands for a list of one.
type oneOrMore[Element any] []Element

func (l *oneOrMore[Element]) UnmarshalJSON(encoded []byte) error {
	if encoded[0] == '"' || encoded[0] == '{' {
		encoded = fmt.Appendf(nil, "[%s]", encoded)
	}
	return (*boundedList[Element])(l).UnmarshalJSON(encoded)
}

// A looseList is a list of texts, or one text with commas.
type looseList []string

func (l *looseList) UnmarshalJSON(encoded []byte) error {
	var items oneOrMore[looseText]
	err := items.UnmarshalJSON(encoded)
	for _, item := range items {
		*l = append(*l, commaList(string(item))...)
	}
	return err
}

// commaList returns up to maxListed items, none of them empty.
func commaList(list string) (items []string) {
	for item := range strings.SplitSeq(list, ",") {
		if item = strings.TrimSpace(item); item != "" && len(items) < maxListed {
			items = append(items, item)
		}
	}
	return items
}

type opsgenieResponder struct{ Type, ID, Name, Username looseText }

// UnmarshalJSON takes a bare text for the name of a team.
func (r *opsgenieResponder) UnmarshalJSON(encoded []byte) error {
	if encoded[0] != '{' {
		return r.Name.UnmarshalJSON(encoded)
	}
	type plain opsgenieResponder
	return decode(encoded, (*plain)(r))
}

// entry prefers a name to an id, since only imported definitions know their ids.
func (r opsgenieResponder) entry() string {
	name, kind := cmp.Or(r.Name.trimmed(), r.Username.trimmed(), r.ID.trimmed()), r.Type.word()
	switch {
	case name == "":
		return ""
	case kind == "" && r.Username != "":
		kind = "user"
	case kind == "":
		kind = "team"
	}
	return catalog.ResponderEntry(kind, name)
}

// OpsgenieCreate reads the request that creates an alert, and makes up an alias if it has none.
func OpsgenieCreate(body []byte) (alertevent.Request, error) {
	var b opsgenieBody
	if err := decode(body, &b); err != nil {
		return alertevent.Request{}, err
	}
	content := alert.Content{
		Key: cmp.Or(b.Alias.trimmed(), strings.ToLower(rand.Text())), Summary: b.Message.trimmed(), Details: b.Description.trimmed(),
		SeverityWord: b.Priority.trimmed(), Labels: map[string]string{},
	}
	if content.Summary == "" && content.Details == "" {
		return alertevent.Request{}, &FieldError{"message", "is missing"}
	}
	if content.SeverityWord == "" {
		content.Severity = defaultSeverity
	}
	var responders []string
	for _, r := range slices.Concat(b.Responders, b.Teams) {
		responders = append(responders, r.entry())
	}
	own := fields{
		priorityLabel: looseText(priorityOf(cmp.Or(content.SeverityWord, defaultPriority))), sourceLabel: b.Source, entityLabel: b.Entity,
		catalog.RespondersLabel: looseText(join(",", responders...)),
	}
	content.Labels = own.labels()
	addTags(&content, b.Tags)
	addDetails(&content, b.Details, func(name string) bool { return own[name] != "" || isOwnLabel(name) })
	return alertevent.Request{Verb: alertevent.Create, Content: content, Note: b.note()}, nil
}

// priorityOf spells p1 as P1, for the routes that compare it.
func priorityOf(word string) string {
	if len(word) == len(defaultPriority) {
		return strings.ToUpper(word)
	}
	return word
}

func (b opsgenieBody) note() string {
	note := strings.TrimSpace(text.Printable(strings.ReplaceAll(text.CutChars(b.Note.trimmed(), maxNoteChars), "\r\n", "\n")))
	if note == "" {
		return ""
	}
	return join(": ", b.user(), note)
}

func (b opsgenieBody) user() string {
	return text.CutChars(text.OneLine(b.User.trimmed()), maxUserChars)
}

// tagLabel reads a tag such as "env:prod", which is how Grafana sends a label.
func tagLabel(tag string) (name, value string, ok bool) {
	name, value, _ = strings.Cut(tag, ":")
	name, value = strings.TrimSpace(name), strings.TrimSpace(value)
	return name, value, name != "" && value != "" && !isOwnLabel(name) && !alert.IsWebAddress(tag)
}

// addTags never replaces a label.
func addTags(content *alert.Content, added []string) {
	tags := commaList(content.Labels[tagsLabel])
	for _, tag := range added {
		if slices.Contains(tags, tag) || len(tags) == maxListed {
			continue
		}
		tags = append(tags, tag)
		if name, value, ok := tagLabel(tag); ok && content.Labels[name] == "" {
			content.Labels[name] = value
		}
	}
	setTags(content, tags)
}

func removeTags(content *alert.Content, removed []string) {
	tags := commaList(content.Labels[tagsLabel])
	for _, tag := range removed {
		if name, value, ok := tagLabel(tag); ok && slices.Contains(tags, tag) && content.Labels[name] == value {
			delete(content.Labels, name)
		}
	}
	setTags(content, slices.DeleteFunc(tags, func(tag string) bool { return slices.Contains(removed, tag) }))
}

func setTags(content *alert.Content, tags []string) {
	content.Labels[tagsLabel] = strings.Join(tags, ",")
	if len(tags) == 0 {
		delete(content.Labels, tagsLabel)
	}
}

// addDetails makes a label of each, and a link too of a URL. One whose name is taken by a
// field of Opsgenie's own becomes details.NAME.
func addDetails(content *alert.Content, details fields, taken func(name string) bool) {
	for _, name := range details.names() {
		value := details[name].trimmed()
		if alert.IsWebAddress(value) {
			content.Links = append(content.Links, alert.Link{Text: name, URL: value})
		}
		if taken(name) && content.Labels[name] != value {
			name = "details." + name
		}
		if value != "" {
			content.Labels[name] = value
		}
	}
}

// isOwnLabel reports those that no tag or detail may set, since they decide who is paged.
func isOwnLabel(name string) bool {
	return name == priorityLabel || name == tagsLabel || name == catalog.RespondersLabel
}

// OpsgenieTarget reads the identifier in a request's path, by its parameter identifierType.
// The SDK does not escape the slashes of an alias, and other senders put stray ones
// around it, so an alias is tried as it stands before it is tried without those.
func OpsgenieTarget(identifier string, query url.Values) (target alertevent.Target, err error) {
	identifier = strings.TrimSpace(identifier)
	bare := strings.TrimSpace(strings.Trim(identifier, "/"))
	switch kind := strings.ToLower(strings.TrimSpace(query.Get("identifierType"))); kind {
	case "", "id", "tiny":
		target.ID = bare
	case "alias":
		for _, key := range []string{identifier, strings.TrimPrefix(identifier, "/"), strings.TrimSuffix(identifier, "/"), bare} {
			if key != "" && !slices.Contains(target.Keys, key) {
				target.Keys = append(target.Keys, key)
			}
		}
	default:
		return target, &FieldError{"identifierType", fmt.Sprintf("must be id, alias or tiny, not %.40q", kind)}
	}
	if target.ID == "" && len(target.Keys) == 0 {
		return target, &FieldError{"identifier", "is missing from the path"}
	}
	return target, nil
}
