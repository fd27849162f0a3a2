package storetest

import (
	"errors"
	"fmt"
	"slices"

	"rouse/shared/store"
)

func ranksAndCountSelectRange(f fixture) {
	items := make([]store.Item, len(ordered))
	for i, name := range ordered {
		items[i] = newItem("group", name, "x")
		items[i].List, items[i].Rank = "open", name
	}
	f.create(items...)
	for _, r := range ranges() {
		var want []string
		for _, i := range selected(r) {
			want = append(want, ordered[i])
		}
		f.eventually(func() error {
			got, err := store.Ranks(f.Context(), f.store, "open", r)
			if err == nil && !slices.Equal(got, want) {
				return fmt.Errorf("the ranks in %#v are %q, want %q", r, got, want)
			}
			return err
		})
		if got, err := store.Count(f.Context(), f.store, "group", r); err != nil || got != len(want) {
			f.Errorf("the count of %#v is %d (%v), want %d", r, got, err, len(want))
		}
	}
}

func skimGivesEachValue(f fixture) {
	partitions, want := make([]string, 300), make([]string, 300)
	for i := range partitions {
		partitions[i] = fmt.Sprintf(`"é\<%d`, i)
		if i%37 == 0 {
			want[i] = fmt.Sprint("value ", i)
			f.create(newItem(partitions[i], "record", want[i]), newItem(partitions[i], "other", "x"))
		}
	}
	f.eventually(func() error {
		got := make([]string, len(partitions))
		err := store.Skim(f.Context(), f.store, partitions, "record", func(i int, value []byte) error {
			got[i] += string(value)
			return nil
		})
		if err == nil && !slices.Equal(got, want) {
			return fmt.Errorf("the values are %q, want %q", got, want)
		}
		return err
	})
	refusal := errors.New("refused")
	if err := store.Skim(f.Context(), f.store, partitions[:1], "record", func(int, []byte) error { return refusal }); !errors.Is(err, refusal) {
		f.Errorf("a visit that fails gives %v", err)
	}
}
