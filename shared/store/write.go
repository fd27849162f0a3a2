package store

import (
	"errors"
	"fmt"
	"unicode/utf8"
)

// The limits of every store.
const (
	MaxPartitionBytes = 512
	MaxSortBytes      = 256 // also of a list's name and of a rank
	MaxItemBytes      = 350_000
	MaxCommitWrites   = 100
	MaxCommitBytes    = 4_000_000

	// itemOverhead is room for the attribute names, version and times.
	itemOverhead = 200
)

// ErrInvalid means that a commit is malformed or past a limit.
var ErrInvalid = errors.New("invalid commit")

// An Op is what a Write does once its condition holds.
type Op int

// The operations. Check writes nothing; it only adds its condition.
const (
	Put Op = iota
	Delete
	Check
)

// A Write is conditional on the stored item having the Expected version. Delete
// and Check use only the item's key.
type Write struct {
	Op       Op
	Item     Item
	Expected Version
}

// Validate returns ErrInvalid for writes that a store must refuse.
func Validate(writes []Write) error {
	if len(writes) > MaxCommitWrites {
		return fmt.Errorf("%w: %d writes, over the limit of %d", ErrInvalid, len(writes), MaxCommitWrites)
	}
	total := 0
	for i, w := range writes {
		if problem := w.problem(); problem != "" {
			return fmt.Errorf("%w: %s: %s", ErrInvalid, w.Item.Key, problem)
		}
		for _, earlier := range writes[:i] {
			if earlier.Item.Key == w.Item.Key {
				return fmt.Errorf("%w: %s appears twice", ErrInvalid, w.Item.Key)
			}
		}
		total += w.Item.size()
	}
	if total > MaxCommitBytes {
		return fmt.Errorf("%w: %d bytes, over the limit of %d", ErrInvalid, total, MaxCommitBytes)
	}
	return nil
}

func (w Write) problem() string {
	item := w.Item
	switch {
	case item.Key.Partition == "" || item.Key.Sort == "":
		return "a part of its key is empty"
	case len(item.Key.Partition) > MaxPartitionBytes || max(len(item.Key.Sort), len(item.List), len(item.Rank)) > MaxSortBytes:
		return "its key, list or rank is too long"
	case !utf8.ValidString(item.Key.Partition) || !utf8.ValidString(item.Key.Sort) || !utf8.ValidString(item.List) || !utf8.ValidString(item.Rank):
		return "its key, list or rank is not UTF-8"
	case w.Op == Check && w.Expected == Any:
		return "it checks nothing"
	case w.Op != Put:
		return ""
	case item.Version == Absent:
		return "it has no version"
	case (item.List == "") != (item.Rank == ""):
		return "it needs both a list and a rank, or neither"
	case item.size() > MaxItemBytes:
		return fmt.Sprintf("%d bytes, over the limit of %d", item.size(), MaxItemBytes)
	}
	return ""
}

// size counts the key three times, because each queue's entry repeats it.
func (i Item) size() int {
	return 3*(len(i.Key.Partition)+len(i.Key.Sort)) + len(i.Value) + len(i.List) + len(i.Rank) + itemOverhead
}
