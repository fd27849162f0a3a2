package checks

import (
	"rouse/shared/store"
)

const Prefix = "check/"

func Key(server, check string) store.Key {
	return store.Key{Partition: "checks/" + server, Sort: Prefix + check}
}

func sharedRunKey(reaction, server string) store.Key {
	return store.Key{Partition: "budget/" + reaction, Sort: "run/" + server}
}
