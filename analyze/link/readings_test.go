package link_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/diff"

	"retrylint/analyze/attempt"
	"retrylint/analyze/link"
	"retrylint/provider"
	"retrylint/timeline"
)

var update = flag.Bool("update", false, "rewrite testdata/readings.golden")

// linked returns a linker that has taken the exchanges, and closed nothing.
func linked(t *testing.T, exchanges []*timeline.Exchange) *link.Linker {
	linker := link.New(link.Options{
		Tolerance: func(*attempt.Attempt) time.Duration { return attempt.DefaultTolerance },
		MayHide:   func(_, _ *attempt.Attempt) bool { return false },
	})
	describer := attempt.NewDescriber(provider.NewSet(), attempt.Options{})
	slices.SortStableFunc(exchanges, func(a, b *timeline.Exchange) int { return cmp.Compare(a.Received, b.Received) })
	for _, exchange := range exchanges {
		var next attempt.Attempt
		if _, err := describer.Describe(exchange, describer.Host(exchange.Request.Host), &next); err != nil {
			t.Fatal(err)
		}
		next.Host.Observe(&next)
		linker.Add(&next)
	}
	return linker
}

// TestReadingsAreAsRecorded shows what a change does to the model's scores, which
// verdicts show only now and then. Judge it with TestSimulation before you -update.
func TestReadingsAreAsRecorded(t *testing.T) {
	const path, linesPerWorld = "testdata/readings.golden", 3
	var got strings.Builder
	for _, s := range correctShapes {
		fmt.Fprintln(&got, s.name)
		eachWorld(s, 16, func(_ int, w *world) {
			lines := linked(t, w.exchanges).Explain()
			fmt.Fprintf(&got, "  %s, hint %d, %d retries: %s\n", w.client.name, w.hint, w.retries, strings.Join(lines[:min(len(lines), linesPerWorld)], "; "))
		})
	}
	if *update {
		if err := os.WriteFile(path, []byte(got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if changes := diff.Diff(path, want, "now", []byte(got.String())); err != nil || changes != nil {
		t.Errorf("%v\n%s", err, changes)
	}
}
