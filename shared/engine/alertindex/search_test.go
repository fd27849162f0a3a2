package alertindex_test

import (
	"testing"

	"rouse/shared/alert"
	"rouse/shared/alertquery"
	"rouse/shared/catalog"
	"rouse/shared/engine/alertindex"
	"rouse/shared/engine/records"
)

func searchFor(typed string, limit int) alertindex.Search {
	search := alertindex.Search{Filter: everything, Paging: records.Paging{Limit: limit}}
	search.Words, _ = alertquery.Parse(typed)
	return search
}

func TestWordsAndSeveritiesAreFoundInRanksOfEveryFormat(t *testing.T) {
	f := newFixture(t)
	f.addMixture(900, 0.5)
	for _, order := range orders {
		search := searchFor("web", 23)
		search.Order = order
		f.expectAll(search, func(a *alert.Alert) bool { return a.Source == "Web" })
		search.Severities = []catalog.Severity{catalog.Warning}
		f.expectAll(search, func(a *alert.Alert) bool { return a.Source == "Web" && a.Severity == catalog.Warning })
	}
}

func TestSearchGoesInStepsOnAWSAndInOneOnOneBinary(t *testing.T) {
	f := newFixture(t)
	f.add(alert.Resolved, catalog.Info, "Web", false)
	for range alertindex.MaxSkimmed + 10 {
		f.add(alert.Resolved, catalog.Info, "Ops", false)
	}
	search := searchFor("web", 50)
	first, err := alertindex.ListAndCount(t.Context(), f.db, search)
	if err != nil || !first.Unfinished || len(first.Items) != 0 || first.LookedBackTo().IsZero() {
		t.Fatalf("the first step is %+v (%v)", first, err)
	}
	f.expectAll(search, func(a *alert.Alert) bool { return a.Source == "Web" })
	f.db.LongRunning = true
	if whole, err := alertindex.ListAndCount(t.Context(), f.db, search); err != nil || whole.Next != "" || whole.Total != (alertindex.Total{N: 1}) {
		t.Errorf("the one step is %+v (%v)", whole, err)
	}
}

func TestFullPageLeadsToNoEmptyOne(t *testing.T) {
	f := newFixture(t)
	for i := range 1500 {
		f.add(alert.Open, catalog.Info, map[bool]string{true: "Web", false: "Ops"}[i >= 1496], false)
	}
	for limit, wantPages := range map[int]int{4: 1, 2: 2} {
		search, pages := searchFor("web", limit), 0
		for more := true; more; more = search.After != "" {
			listing, err := alertindex.ListAndCount(t.Context(), f.db, search)
			if err != nil || len(listing.Items) != limit || listing.Total != (alertindex.Total{N: 4}) {
				t.Fatalf("a page of %d is %+v (%v)", limit, listing, err)
			}
			search.After, pages = listing.Next, pages+1
		}
		if pages != wantPages {
			t.Errorf("there are %d pages of %d", pages, limit)
		}
	}
}
