package console

import (
	"strings"

	"rouse/shared/engine/definitions"

	"rouse/shared/catalog"
)

// A typedStage is an escalation as it was typed, for the catalog to judge.
type typedStage struct {
	catalog.Header
	Address        []string `json:"address"`
	Delay          string   `json:"delay"`
	Next           string   `json:"next"`
	NextExpression string   `json:"nextExpression"`
	PostAlert      string   `json:"postAlert"`
	ActionSubject  string   `json:"actionSubject"`
}

func (v *visit) typedStage(prefix string) *typedStage {
	unlessBlank := func(name string) string {
		if v.field(prefix+name) == "" {
			return ""
		}
		return v.text(prefix + name)
	}
	return &typedStage{
		Header:  catalog.Header{Kind: catalog.KindEscalation, Name: v.field(prefix + "name"), Description: unlessBlank("description"), Application: v.field("application")},
		Address: splitAddresses(v.text(prefix + "address")), Delay: v.field(prefix + "delay"), Next: v.field(prefix + "next"),
		NextExpression: strings.TrimLeft(unlessBlank("nextExpression"), " \n"), PostAlert: unlessBlank("postAlert"), ActionSubject: v.field(prefix + "actionSubject"),
	}
}

// splitAddresses takes one to a line and, where that cannot be part of one, a comma or a semicolon.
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

func (v *visit) stageDraft() (draft definitions.Draft, stage *typedStage) {
	stage = v.typedStage("")
	if name := v.r.PathValue("name"); name != "" {
		stage.Name = name
		draft.Opened = []catalog.Ref{stage.Ref()}
	}
	switch stage.Next {
	case nextItself:
		stage.Next = stage.Name
	case nextNew:
		next := v.typedStage(newStage)
		stage.Next, draft.Files = next.Name, []catalog.File{{Name: newStageFile, Content: catalog.YAML(next)}}
	}
	draft.Files = append(draft.Files, catalog.File{Name: stageFile, Content: catalog.YAML(stage)})
	return draft, stage
}

func (c *console) saveEscalation(v *visit) error {
	e := editor{Shelf: shelfOf(catalog.KindEscalation)}
	draft, stage := v.stageDraft()
	revised, saved := e.save(v, draft)
	if saved {
		return v.saved(homeOf(stage.Ref()), revised)
	}
	edition, err := v.edition()
	if err != nil {
		return err
	}
	e.reopen(v, e.Shelf.NewPath())
	form := fillForm(v.r.PostForm)
	form.values.Set("name", stage.Name)
	for _, mistake := range e.mistakes {
		if field := fieldOf(mistake); field != "" {
			form.refuse(field, sentence(mistake.Message))
		} else {
			e.Refusal.Lines = append(e.Refusal.Lines, sentence(mistake.Text()))
		}
	}
	return v.showEscalationForm(e, edition, form)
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
	case "description", "application", "next", "nextExpression", "postAlert", "actionSubject":
	default:
		return ""
	}
	if problem.File != stageFile {
		return ""
	}
	return key
}
