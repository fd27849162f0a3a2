package checks

import (
	"rouse/shared/store"
)

// Prefix starts the sort key of a check's state.
const Prefix = "check/"

// Key is where the state of a check is. A server's checks share a partition.
func Key(server, check string) store.Key {
	return store.Key{Partition: "checks/" + server, Sort: Prefix + check}
}

func sharedRunKey(reaction, server string) store.Key {
	return store.Key{Partition: "budget/" + reaction, Sort: "run/" + server}
}
