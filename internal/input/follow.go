package input

import (
	"time"

	"retrylint/analyze"
)

// follow analyses a live capture. While the pipe is quiet, the wall clock
// stands in for the capture's, so that findings do not wait for a packet.
func follow(q *queue, analyzer *analyze.Analyzer, announce func(analyze.Finding)) error {
	return q.drain(analyzer, func(quiet time.Duration) {
		for _, finding := range analyzer.Provisional(analyzer.Now().Add(quiet)) {
			announce(finding)
		}
	})
}
