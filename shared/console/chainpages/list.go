package chainpages

import (
	"maps"
	"slices"
	"strings"

	"rouse/shared/catalog"
	"rouse/shared/console/editing"
	"rouse/shared/console/web"
)

// listedSteps is how many stages of a chain its row in the list shows.
const listedSteps = 8

func listChains(req *web.Request) error {
	const kind = catalog.KindEscalation
	if err := req.Caller.NeedSomewhere(kind.Privilege(catalog.VerbView)); err != nil {
		return err
	}
	view, err := editing.ViewOf(req)
	if err != nil {
		return err
	}
	page := editing.ListPage[outline]{
		Listing: editing.Listing{KindPage: editing.KindPageOf(kind), MayCreate: req.May(kind.Privilege(catalog.VerbCreate)), Query: req.Field("q")},
	}
	matches := func(stage *catalog.Escalation) bool {
		words := strings.Join(append([]string{stage.Name, stage.Application, stage.Description}, stage.Address...), "\n")
		return strings.Contains(strings.ToLower(words), strings.ToLower(page.Query))
	}
	next := ""
	for _, name := range slices.Sorted(maps.Keys(view.FirstStages())) {
		if name <= req.Field("after") {
			continue
		}
		chain := view.Chain(view.Stage(name))
		if !slices.ContainsFunc(chain, matches) {
			continue
		}
		if len(page.Rows) == web.PageSize {
			next = page.Rows[web.PageSize-1].First().Name
			break
		}
		page.Rows = append(page.Rows, outlineOf(view, chain[:min(len(chain), listedSteps)]))
	}
	page.Pager = req.Pager(next)
	return req.Show(page.Title, "escalations", page)
}
