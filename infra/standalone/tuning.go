package standalone

import (
	"runtime"
	"sync"
)

// The live heap is so small that a storm would collect garbage all the time. The
// ballast counts toward it and, never being touched, takes no memory itself. Without it,
// repeats of an alert take 17% longer and a storm 9% (docs/reference/performance.md).
const ballastBytes = 12 << 20

var ballast []byte

// tuneRuntime allocates the ballast, once for all the servers in a process.
var tuneRuntime = sync.OnceFunc(func() {
	ballast = make([]byte, ballastBytes)
	runtime.KeepAlive(ballast)
})
