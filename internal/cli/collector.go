package cli

import (
	"os"
	"runtime/debug"
)

// ballast is never touched, so it takes no real memory. It makes the collector
// wait for 16 MB of garbage even when, as on most captures, little is live.
var ballast []byte

// paceCollector trades the default, a heap of twice what is live and at least
// 4 MB, for one and a half times and at least 16 MB.
func paceCollector() {
	if os.Getenv("GOGC") == "" && ballast == nil {
		debug.SetGCPercent(-1)
		ballast = make([]byte, 32<<20)
		debug.SetGCPercent(50)
	}
}
