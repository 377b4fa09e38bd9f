package attempt

import (
	"time"

	"retrylint/provider"
)

// A Batch is the requests that travelled in one exchange.
type Batch struct {
	Items []Item
}

// An Item is one request of a batch.
type Item struct {
	Facts
	Method, Target string
	Status         int
}

// RepeatedWrites counts the writes of the batch that had already succeeded in
// an earlier one.
func (b *Batch) RepeatedWrites(earlier *Batch) int {
	repeated := 0
	for _, done := range earlier.Items {
		if done.Effect != provider.Writes || done.Signal.Kind != provider.Success {
			continue
		}
		for _, again := range b.Items {
			if again.Request == done.Request {
				repeated++
				break
			}
		}
	}
	return repeated
}

// LongestHint returns the longest wait that any item was given.
func (b *Batch) LongestHint() (longest time.Duration) {
	for _, it := range b.Items {
		longest = max(longest, it.Signal.Hint.Stated)
	}
	return longest
}
