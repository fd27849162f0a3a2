package editing

import (
	"errors"
	"net/url"

	"rouse/shared/catalog"
	"rouse/shared/console/web"
	"rouse/shared/engine/definitions"
)

type renamePage struct {
	Subject *Subject
	Feedback
	Form web.FilledForm
	// To is the name of which Changes and the feedback are the preview.
	To      string
	Changes []Diff
}

func offerRename(req *web.Request, s *Subject) error {
	return req.Show("Rename "+s.Name, "definition-rename", renamePage{Subject: s, Form: web.FillForm(url.Values{"name": {s.Name}})})
}

// rename first shows what would happen, and does it when the same name comes back with the same warnings.
func rename(req *web.Request, s *Subject) error {
	basis, err := BasisOf(req)
	if err != nil {
		return err
	}
	name, page := req.Field("name"), renamePage{Subject: s, Form: web.FillForm(req.HTTP.PostForm)}
	revised, err := req.Engine.Definitions.RenameFrom(req.Ctx, req.Caller, definitions.Basis{Revision: basis.Revision, Preview: true}, s.Ref(), name)
	page.Foresee(revised)
	if err == nil && req.Field("previewed") == name && req.Field("accepting") == page.Accepting() {
		if revised, err = req.Engine.Definitions.RenameFrom(req.Ctx, req.Caller, basis, s.Ref(), name); err == nil {
			return req.Done(HomeOf(catalog.Ref{Kind: s.Kind, Name: name}), "Renamed %s to %s in revision %d.", s.Name, name, revised.Revision)
		}
	}
	if err != nil {
		page.Feedback = FeedbackOf(req, err)
	} else {
		page.To = name
	}
	if mistakes, ok := errors.AsType[catalog.Problems](err); ok {
		page.Refusal.Lines = []string{"Nothing was renamed."}
		for _, mistake := range mistakes {
			page.Form.Refuse("name", web.Sentence(mistake.Text()))
		}
	}
	for _, change := range revised.Changes {
		if change.Action == catalog.Update {
			page.Changes = append(page.Changes, Diffs([]catalog.Change{change})...)
		}
	}
	return req.ShowAs(page.Status(), "Rename "+s.Name, "definition-rename", page)
}
