package stream_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

func TestHorizonIsTheOldestHold(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	capture := &stream.Capture{Now: timeline.Instant(time.Hour)}
	var held []timeline.Instant
	for range 5000 {
		if i := random.IntN(len(held) + 20); i < len(held) {
			capture.Release(held[i])
			held = slices.Delete(held, i, i+1)
		} else {
			held = append(held, timeline.Instant(time.Millisecond)*timeline.Instant(1+random.IntN(50)))
			capture.Hold(held[len(held)-1])
		}
		if want := slices.Min(append(held, capture.Now.Add(-stream.Jitter))); capture.Horizon() != want {
			t.Fatalf("horizon is %d, want %d", capture.Horizon(), want)
		}
	}
}
