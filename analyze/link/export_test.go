package link

import (
	"fmt"
	"strings"

	"retrylint/analyze/attempt"
)

// Explain writes down how the model takes each open group: the scores that are
// left, and the readings.
func (l *Linker) Explain() (lines []string) {
	for _, g := range l.open {
		for _, arrivals := range byWorker(arrivalsOf(g.history, g.attempts, g.carried)) {
			var line strings.Builder
			in := l.incident(g, arrivals)
			scorers, _ := closeScores(arrivals, attempt.DefaultTolerance.Seconds(), l.histories.sendersOf(g))
			fmt.Fprintf(&line, "%d requests, best %.1f of %d, retries", len(arrivals), scorers[0].score, len(scorers))
			for _, reading := range in.Readings {
				fmt.Fprint(&line, " ", countOf(reading))
			}
			if in.Firm != nil {
				fmt.Fprint(&line, ", firm ", countOf(in.Firm))
			}
			if in.Sleep != nil {
				fmt.Fprintf(&line, ", sleep %.3f s", in.Sleep.Lag.Seconds())
			}
			if in.Ambiguous {
				fmt.Fprintf(&line, ", rates %.1f %.1f", in.Rates.Before, in.Rates.During)
			}
			lines = append(lines, line.String())
		}
	}
	return lines
}

// countOf gives the retries of a reading, and after a plus its polls' rounds.
func countOf(reading []*Call) string {
	retries, rounds := 0, 0
	for _, call := range reading {
		if call.Poll {
			rounds += len(call.Retries)
		} else {
			retries += len(call.Retries)
		}
	}
	return strings.TrimSuffix(fmt.Sprintf("%d+%d", retries, rounds), "+0")
}
