package input

import (
	"time"

	"retrylint/analyze"
)

// follow analyses a live capture. While the pipe is quiet, the wall clock
// stands in for the capture's, so that findings do not wait for a packet.
func follow(q *queue, analyzer *analyze.Analyzer, announce func(analyze.Finding)) error {
	ticker := time.NewTicker(tickInterval)
	defer ticker.Stop()
	lastTraffic := time.Now()
	deliver := func(batch []event) {
		for _, e := range batch {
			e.deliver(analyzer)
		}
		if len(batch) > 0 {
			lastTraffic = time.Now()
		}
	}
	for {
		select {
		case batch, more := <-q.batches:
			if !more {
				return q.err
			}
			deliver(batch)
		case <-ticker.C:
			deliver(q.takePartial())
			for _, finding := range analyzer.Provisional(analyzer.Now().Add(time.Since(lastTraffic))) {
				announce(finding)
			}
		}
	}
}
