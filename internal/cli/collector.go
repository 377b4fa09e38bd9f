package cli

import (
	"os"
	"runtime/debug"
	"sync"
)

// ballast is never touched, so it takes no real memory. It makes the collector
// wait for 8 MB of garbage even when, as on most captures, little is live.
var ballast []byte //nolint:unused // only the collector looks at it

// paceCollector trades the default, a heap of twice what is live and at least
// 4 MB, for a third more than is live plus 8 MB.
var paceCollector = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(-1)
		ballast = make([]byte, 24<<20)
		debug.SetGCPercent(33)
	}
})
