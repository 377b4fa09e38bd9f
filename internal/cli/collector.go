package cli

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

const (
	ballastSize   = 24 << 20
	growthPercent = 33
	// heapCeiling leaves room within 128 MB for the program's own file. A live heap
	// that comes near it still gets leastRoom, or the collector would never rest.
	heapCeiling, leastRoom = 88 << 20, 4 << 20
	// Past outOfReach of live heap, working harder would only cost time.
	outOfReach = 128 << 20
)

// ballast is never touched, so it takes no real memory. It makes the collector
// wait for 8 MB of garbage even when, as on most captures, little is live.
var ballast []byte //nolint:unused // only the collector looks at it

// paceCollector trades the default, a heap of twice what is live and at least
// 4 MB, for a third more than is live plus 8 MB, and less near the ceiling.
var paceCollector = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(-1)
		ballast = make([]byte, ballastSize)
		debug.SetGCPercent(growthPercent)
		followHeap(struct{}{})
	}
})

// followHeap sets the memory limit, and has itself called again after the next collection.
func followHeap(struct{}) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	limit := int64(math.MaxInt64)
	if live := int64(samples[0].Value.Uint64()) - ballastSize; live < outOfReach {
		// The limit covers the runtime's own records too, which take about a tenth.
		limit = ballastSize + max(heapCeiling, live+live/10+leastRoom)
	}
	debug.SetMemoryLimit(limit)
	runtime.AddCleanup(new(*byte), followHeap, struct{}{})
}
