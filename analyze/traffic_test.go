package analyze

import (
	"testing"
	"time"

	"retrylint/timeline"
)

func TestTrafficKeepsEveryRequestInBoundedBuckets(t *testing.T) {
	var exchanges []*timeline.Exchange
	for second := 100; second < 5000; second++ {
		exchanges = append(exchanges, exchangeAt(float64(second), "/a", 200))
	}
	// A slow request is delivered long after it was sent.
	exchanges = append(exchanges, exchangeAt(5000, "/b", 429, "retry-after", "30"), exchangeAt(5001, "/c", 429, "retry-after", "40"), exchangeAt(0, "/d", 500))
	series := resultOf(Settings{}, exchanges).Traffic[0]
	if got := series.Total(); got != (Bucket{Succeeded: 4900, Throttled: 2, Failed: 1}) || len(series.Buckets) > maxBuckets+1 {
		t.Errorf("%+v in %d buckets", got, len(series.Buckets))
	}
	throttled := exchangeAt(5000, "/b", 429)
	if series.Buckets[0].Failed != 1 || series.Buckets[throttled.Sent.Sub(series.Start)/series.Step].Throttled == 0 {
		t.Errorf("misplaced: %+v", series)
	}
	if want := (Span{throttled.Received, throttled.Received.Add(41 * time.Second)}); len(series.Waits) != 1 || series.Waits[0] != want {
		t.Errorf("waits %v, want %v", series.Waits, want)
	}
}
