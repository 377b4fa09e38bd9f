package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

const (
	ballastSize = 24 << 20
	// Between these sizes of live heap, the collector works harder to keep the
	// process within 128 MB. Above them that is out of reach, and would only cost time.
	tightFrom, tightUntil = 56 << 20, 128 << 20
	usualPercent          = 33
	tightPercent          = 6
)

// ballast is never touched, so it takes no real memory. It makes the collector
// wait for 8 MB of garbage even when, as on most captures, little is live.
var ballast []byte //nolint:unused // only the collector looks at it

// paceCollector trades the default, a heap of twice what is live and at least
// 4 MB, for a third more than is live plus 8 MB.
var paceCollector = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(-1)
		ballast = make([]byte, ballastSize)
		setPace(usualPercent)
	}
})

// setPace sets how far the heap may grow, and has itself called again after the
// next collection.
func setPace(percent int) {
	debug.SetGCPercent(percent)
	runtime.AddCleanup(new(*byte), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		if size := live[0].Value.Uint64(); size > ballastSize+tightFrom && size < ballastSize+tightUntil {
			setPace(tightPercent)
		} else {
			setPace(usualPercent)
		}
	}, struct{}{})
}
