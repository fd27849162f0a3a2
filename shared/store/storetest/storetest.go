// Package storetest is the contract of store.Store as a test suite, so that the
// engine meets the same behaviour in every runtime.
package storetest

import (
	"testing"

	"rouse/shared/store"
)

// Run checks the contract one call at a time. Each subtest calls open for an
// empty store of its own.
func Run(t *testing.T, open func(t *testing.T) store.Store) {
	run(t, open, []clause{
		{"an item comes back as it was put", itemComesBack},
		{"a missing item is not found", missingItem},
		{"times are milliseconds in UTC", timesAreMillisecondsInUTC},
		{"a put replaces every field", putReplacesEveryField},
		{"a value is any bytes or none", valueIsAnyBytes},
		{"keys that look alike stay apart", keysStayApart},

		{"each write is conditional on its version", writesAreConditional},
		{"a write may expect any version", writesMayBeUnconditional},
		{"a remade item does not pass for the old one", remadeItemIsNew},
		{"a commit mixes puts, deletes and checks", commitMixesOps},
		{"a commit is all or nothing", commitIsAllOrNothing},
		{"an empty commit succeeds", emptyCommit},
		{"a commit at the limits is stored", commitAtLimits},
		{"an invalid commit writes nothing", invalidCommit},
		{"an ended context is an error", endedContext},

		{"query selects a range", querySelectsRange},
		{"query returns whole items as last committed", queryReturnsWholeItems},
		{"query fills its page past a megabyte", queryPastMegabyte},
		{"list selects a range", listSelectsRange},
		{"an item moves between lists and leaves them", itemMovesBetweenLists},
		{"ranks and count select a range", ranksAndCountSelectRange},
		{"skim gives each value", skimGivesEachValue},

		{"due is earliest first up to a time", dueIsEarliestFirst},
		{"the queues are separate", queuesAreSeparate},
		{"due pages through ties", duePagesThroughTies},
		{"due continues behind an item that has left", dueContinuesBehindLeaver},
		{"an item moves in a queue and leaves it", itemMovesInQueue},
	})
}

// RunRaces checks the contract under commits that race.
func RunRaces(t *testing.T, open func(t *testing.T) store.Store) {
	run(t, open, []clause{
		{"one of many creators wins", oneCreatorWins},
		{"no update is lost", noUpdateIsLost},
		{"a conflict does not fail other commits", conflictsStayApart},
		{"a check excludes a write to its item", checkExcludesWrite},
		{"reads never go back in time", readsNeverGoBack},
	})
}

// A clause is one promise of the contract.
type clause struct {
	name string
	test func(f fixture)
}

func run(t *testing.T, open func(t *testing.T) store.Store, clauses []clause) {
	for _, c := range clauses {
		t.Run(c.name, func(t *testing.T) { c.test(fixture{T: t, store: open(t)}) })
	}
}
