package dispatch

import (
	"fmt"
	"hash/fnv"
	"time"
)

// backoff returns the exponential backoff after some failures in a row, less a jitter of
// up to 15%.
func backoff(first, longest time.Duration, failures int, name string, now time.Time) time.Duration {
	wait := min(first<<min(failures-1, 20), longest)
	return wait - wait*time.Duration(scatter(name, now, 150))/1000
}

// scatter returns a number below n that looks random. It is a hash, so that the rules stay
// pure and a simulation repeats itself.
func scatter(name string, now time.Time, n int) int {
	hash := fnv.New64a()
	_, _ = fmt.Fprint(hash, now.UnixMilli(), name, n) // A hash takes every write.
	return int(hash.Sum64() >> 16 % uint64(n))
}
