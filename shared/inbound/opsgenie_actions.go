package inbound

import (
	"net/url"
	"strings"

	"rouse/shared/alert"
	"rouse/shared/alertevent"
)

// An OpsgenieAction is one of the requests that Opsgenie's Alert API takes for an existing alert.
type OpsgenieAction struct {
	// Name is how an outcome calls it, and Done what that says if it succeeds.
	Name, Done string
	// Pages says that someone may go unpaged if the request is lost.
	Pages bool

	method, ending string
	verb           alertevent.Verb
	// read fills in what the verb needs. It may be nil.
	read func(*alertevent.Request, opsgenieBody, url.Values) error
}

// opsgenieActions ends with the one that has no ending, as it matches any path.
var opsgenieActions = []OpsgenieAction{
	{Name: "Close", Done: "Closed alert", method: "POST", ending: "close", verb: alertevent.Close},
	{Name: "Acknowledge", Done: "Acknowledged", method: "POST", ending: "acknowledge", verb: alertevent.Ack},
	{Name: "UnAcknowledge", Done: "Unacknowledged", Pages: true, method: "POST", ending: "unacknowledge", verb: alertevent.Unack},
	{Name: "Snooze", Done: "Snoozed", method: "POST", ending: "snooze", verb: alertevent.Snooze, read: readSnooze},
	{Name: "AddNote", Done: "Added note", method: "POST", ending: "notes", verb: alertevent.Note, read: readNote},
	{Name: "AddTags", Done: "Added tags", method: "POST", ending: "tags", verb: alertevent.Update, read: readTags},
	{Name: "AddDetails", Done: "Added details", method: "POST", ending: "details", verb: alertevent.Update, read: readDetails},
	{Name: "UpdateMessage", Done: "Updated message", method: "PUT", ending: "message", verb: alertevent.Update, read: readMessage},
	{Name: "UpdateDescription", Done: "Updated description", method: "PUT", ending: "description", verb: alertevent.Update, read: readDescription},
	{Name: "UpdatePriority", Done: "Updated priority", Pages: true, method: "PUT", ending: "priority", verb: alertevent.Update, read: readPriority},
	{Name: "RemoveTags", Done: "Removed tags", method: "DELETE", ending: "tags", verb: alertevent.Update, read: readRemovedTags},
	{Name: "RemoveDetails", Done: "Removed details", method: "DELETE", ending: "details", verb: alertevent.Update, read: readRemovedDetails},
	{Name: "Delete", Done: "Closed alert", method: "DELETE", verb: alertevent.Close},
}

// OpsgenieActionAt returns the action of a method and of what follows /v2/alerts/ in a path, and
// the identifier in that. What Opsgenie takes by PUT may also come by POST.
func OpsgenieActionAt(method, path string) (action OpsgenieAction, identifier string, ok bool) {
	trimmed := strings.TrimRight(path, "/ ")
	slash := strings.LastIndexByte(trimmed, '/')
	for _, action := range opsgenieActions {
		switch {
		case method != action.method && (method != "POST" || action.method != "PUT"):
		case action.ending == "":
			return action, path, true
		case slash >= 0 && strings.EqualFold(trimmed[slash+1:], action.ending):
			return action, trimmed[:slash], true
		}
	}
	return action, "", false
}

// Request reads one request for the action.
func (a OpsgenieAction) Request(identifier string, query url.Values, body []byte) (request alertevent.Request, err error) {
	// A DELETE has these in its query.
	b := opsgenieBody{User: looseText(query.Get("user")), Note: looseText(query.Get("note"))}
	if err := decode(body, &b); err != nil {
		return request, err
	}
	request.Verb, request.Note = a.verb, b.note()
	// Rouse knows only the source, and those who were paged want to know which person has answered.
	if answers := a.verb == alertevent.Ack || a.verb == alertevent.Unack || a.verb == alertevent.Snooze; answers && request.Note == "" && b.user() != "" {
		request.Note = a.Done + " by " + b.user()
	}
	request.Target, err = OpsgenieTarget(identifier, query)
	if err == nil && a.read != nil {
		err = a.read(&request, b, query)
	}
	return request, err
}

func readSnooze(request *alertevent.Request, b opsgenieBody, _ url.Values) error {
	request.Until = b.EndTime.timestamp()
	if request.Until.IsZero() {
		return &FieldError{"endTime", "must be a time with a zone, such as 2027-04-03T20:05:00Z"}
	}
	return nil
}

func readNote(request *alertevent.Request, _ opsgenieBody, _ url.Values) error {
	if request.Note == "" {
		return &FieldError{"note", "is missing"}
	}
	return nil
}

func readTags(request *alertevent.Request, b opsgenieBody, _ url.Values) error {
	request.Edit = func(content *alert.Content) { addTags(content, b.Tags) }
	return nil
}

func readRemovedTags(request *alertevent.Request, _ opsgenieBody, query url.Values) error {
	request.Edit = func(content *alert.Content) { removeTags(content, commaList(strings.Join(query["tags"], ","))) }
	return nil
}

func readDetails(request *alertevent.Request, b opsgenieBody, _ url.Values) error {
	request.Edit = func(content *alert.Content) { addDetails(content, b.Details, isOwnLabel) }
	return nil
}

func readRemovedDetails(request *alertevent.Request, _ opsgenieBody, query url.Values) error {
	request.Edit = func(content *alert.Content) {
		for _, name := range commaList(strings.Join(query["keys"], ",")) {
			delete(content.Labels, "details."+name)
			if !isOwnLabel(name) {
				delete(content.Labels, name)
			}
		}
	}
	return nil
}

// readMessage and readDescription change nothing if the text is empty. Alertmanager sends
// that, and would take a refusal for the failure of its whole notification.
func readMessage(request *alertevent.Request, b opsgenieBody, _ url.Values) error {
	request.Edit = func(content *alert.Content) { replace(&content.Summary, b.Message) }
	return nil
}

func readDescription(request *alertevent.Request, b opsgenieBody, _ url.Values) error {
	request.Edit = func(content *alert.Content) { replace(&content.Details, b.Description) }
	return nil
}

func replace(old *string, given looseText) {
	if given.trimmed() != "" {
		*old = given.trimmed()
	}
}

func readPriority(request *alertevent.Request, b opsgenieBody, _ url.Values) error {
	word := b.Priority.trimmed()
	if word == "" {
		return &FieldError{"priority", "is missing"}
	}
	request.Edit = func(content *alert.Content) {
		content.Severity, content.SeverityWord, content.Labels[priorityLabel] = "", word, priorityOf(word)
	}
	return nil
}
