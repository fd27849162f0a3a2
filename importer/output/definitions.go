// Package output writes what an import has made: the definitions, the report, and the files that
// later commands read.
package output

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"rouse/importer/account"
	"rouse/importer/proof"
	"rouse/shared/catalog"
	"rouse/shared/catalog/yamldoc"
)

const (
	sharedFile = "shared"
	phoneFile  = "phone-provider"
	// `rouse apply` reads the Tests too, and takes 4 MiB. These keep them well within that.
	shiftsInAll, mostShifts, fewestShifts = 12_000, 100, 4
	mostPagingTests                       = 50
)

// kindOrder is the order within a file, which follows an alert to the people.
var kindOrder = []catalog.Kind{
	catalog.KindTeam, catalog.KindSource, catalog.KindHeartbeat, catalog.KindMaintenanceWindow,
	catalog.KindEscalation, catalog.KindSchedule, catalog.KindRole, catalog.KindUser,
}

// fileNames returns the name of each team's file, without its ending. That of "" is the shared one.
func fileNames(a *account.Account) map[string]string {
	taken, names := account.NewNames(sharedFile, phoneFile), map[string]string{"": sharedFile}
	for _, e := range a.Entries {
		if names[e.Team] == "" {
			// Without dots, none can be mistaken for another's Tests.
			names[e.Team] = taken.Take(strings.ReplaceAll(e.Team, ".", "-"))
		}
	}
	return names
}

// Definitions returns a file for each team, and one for what belongs to none.
func Definitions(a *account.Account) []catalog.File {
	names, documents := fileNames(a), map[string][]string{}
	rank := func(e account.Entry) int { return slices.Index(kindOrder, e.Definition.Head().Kind) }
	for _, e := range slices.SortedStableFunc(slices.Values(a.Entries), func(x, y account.Entry) int { return cmp.Compare(rank(x), rank(y)) }) {
		name := names[e.Team]
		if e.Definition.Head().Kind == catalog.KindPhoneProvider {
			name = phoneFile
		}
		documents[name] = append(documents[name], yamldoc.Compact(e.Definition))
	}
	return filesOf(documents, ".yaml", fmt.Sprintf("# Imported from %s on %s. Under aliases are the ids and names by which senders know a definition.\n", a.Service, a.At.Format("2 January 2006")))
}

// Tests returns a file of Tests beside each file of definitions that has any to give.
func Tests(a *account.Account, definitions *catalog.Catalog) []catalog.File {
	names, taken, documents := fileNames(a), account.NewNames(), map[string][]string{}
	paging := 0
	for _, e := range a.Entries {
		if source, ok := e.Definition.(*catalog.Source); ok && paging < mostPagingTests && documents[names[e.Team]] == nil {
			if test := proof.PagingTest(taken.Take(source.Name+"-pages"), definitions, definitions.Source(source.Name), a.At); test != nil {
				documents[names[e.Team]] = []string{yamldoc.Compact(test)}
				paging++
			}
		}
	}
	most := min(mostShifts, max(fewestShifts, shiftsInAll/max(1, len(a.Schedules))))
	for _, s := range a.Schedules {
		if s.Timeline == nil {
			continue
		}
		if test := proof.ShiftsTest(taken.Take(s.Schedule.Name+"-on-call"), a.Service, definitions, s.Schedule.Name, s.Overrides, s.Timeline, most); test != nil {
			documents[names[s.Team]] = append(documents[names[s.Team]], yamldoc.Compact(test))
		}
	}
	return filesOf(documents, ".test.yaml", "# These fail if a change puts other people on call. When that is what you want, change or delete them.\n")
}

func filesOf(documents map[string][]string, ending, heading string) (files []catalog.File) {
	for _, name := range slices.Sorted(maps.Keys(documents)) {
		files = append(files, catalog.File{Name: name + ending, Content: heading + strings.Join(documents[name], "---\n")})
	}
	return files
}
