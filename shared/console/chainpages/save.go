package chainpages

import (
	"strings"

	"rouse/shared/catalog"
	"rouse/shared/console/editing"
	"rouse/shared/console/web"
	"rouse/shared/engine/definitions"
)

// A typedStage is an escalation as it was typed, for the catalog to validate.
type typedStage struct {
	catalog.Header
	Address        []string `json:"address"`
	During         string   `json:"during"`
	Timezone       string   `json:"timezone"`
	Delay          string   `json:"delay"`
	Next           string   `json:"next"`
	NextExpression string   `json:"nextExpression"`
	PostAlert      string   `json:"postAlert"`
	ActionSubject  string   `json:"actionSubject"`
}

func stageTyped(req *web.Request, prefix string) *typedStage {
	unlessBlank := func(name string) string {
		if req.Field(prefix+name) == "" {
			return ""
		}
		return req.Text(prefix + name)
	}
	return &typedStage{
		Header:  catalog.Header{Kind: catalog.KindEscalation, Name: req.Field(prefix + "name"), Description: unlessBlank("description"), Application: req.Field("application")},
		Address: splitAddresses(req.Text(prefix + "address")), Delay: req.Field(prefix + "delay"), Next: req.Field(prefix + "next"),
		During: req.Field(prefix + "during"), Timezone: req.Field(prefix + "timezone"),
		NextExpression: strings.TrimLeft(unlessBlank("nextExpression"), " \n"), PostAlert: unlessBlank("postAlert"), ActionSubject: req.Field(prefix + "actionSubject"),
	}
}

// splitAddresses splits at line ends. It also splits at commas and semicolons, except
// in a line where they could be part of an address or an expression.
func splitAddresses(typed string) (addresses []string) {
	for line := range strings.Lines(typed) {
		plain := !strings.ContainsAny(line, `="$<`)
		for address := range strings.FieldsFuncSeq(line, func(r rune) bool { return plain && (r == ',' || r == ';') }) {
			address = strings.TrimSpace(address)
			if address != "" {
				addresses = append(addresses, address)
			}
		}
	}
	return addresses
}

// The names of the files of the form's draft.
const (
	stageFile    = "stage"
	newStageFile = "new stage"
)

func stageDraft(req *web.Request) (draft definitions.Draft, stage *typedStage) {
	stage = stageTyped(req, "")
	if name := req.HTTP.PathValue("name"); name != "" {
		stage.Name = name
		draft.Opened = []catalog.Ref{stage.Ref()}
	}
	switch stage.Next {
	case nextItself:
		stage.Next = stage.Name
	case nextNew:
		next := stageTyped(req, newStage)
		stage.Next, draft.Files = next.Name, []catalog.File{{Name: newStageFile, Content: catalog.YAML(next)}}
	}
	draft.Files = append(draft.Files, catalog.File{Name: stageFile, Content: catalog.YAML(stage)})
	return draft, stage
}

func saveEscalation(req *web.Request) error {
	e := editing.Editor{KindPage: editing.KindPageOf(catalog.KindEscalation)}
	draft, stage := stageDraft(req)
	revised, saved := e.Save(req, draft)
	if saved {
		return editing.ReportSaved(req, editing.HomeOf(stage.Ref()), revised)
	}
	view, err := editing.ViewOf(req)
	if err != nil {
		return err
	}
	e.Reopen(req, e.KindPage.NewPath())
	form := web.FillForm(req.HTTP.PostForm)
	form.Values.Set("name", stage.Name)
	for _, mistake := range e.Mistakes {
		if field := fieldOf(mistake); field != "" {
			form.Refuse(field, web.Sentence(mistake.Message))
		} else {
			e.Refusal.Lines = append(e.Refusal.Lines, web.Sentence(mistake.Text()))
		}
	}
	return showEscalationForm(req, e, view, form)
}

// fieldOf returns the field of the form that a problem is about, or "". The
// catalog starts such a message with the key.
func fieldOf(problem catalog.Problem) string {
	key, _, _ := strings.Cut(problem.Message, " ")
	key = strings.TrimSuffix(key, ":")
	switch key {
	case "name", "address", "delay":
		if problem.File == newStageFile {
			return newStage + key
		}
	case "description", "application", "during", "timezone", "next", "nextExpression", "postAlert", "actionSubject":
	default:
		return ""
	}
	if problem.File != stageFile {
		return ""
	}
	return key
}
