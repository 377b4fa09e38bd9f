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
	*itemForm
	request  uint64
	bodySize uint32
}

// An itemForm is all of an item but its body. The documents of a bulk share one.
type itemForm struct {
	facts          Facts
	method, target string
	status         int
}

// add takes the next item, given the facts of its batch.
func (b *Batch) add(form itemForm, outer *Facts) {
	facts := &form.facts
	it := Item{request: facts.Request, bodySize: facts.BodySize}
	facts.Request, facts.BodySize = 0, 0
	facts.SDK, facts.Caller, facts.Credential, facts.Batch, facts.IsItem = outer.SDK, outer.Caller, outer.Credential, b, true
	if form.status == 0 {
		facts.Signal = noAnswer
	}
	if n := len(b.Items); n > 0 && *b.Items[n-1].itemForm == form {
		it.itemForm = b.Items[n-1].itemForm
	} else {
		it.itemForm = new(form)
	}
	b.Items = append(b.Items, it)
}

// Signal returns what the item's answer said.
func (it *Item) Signal() *provider.Signal { return it.facts.Signal }

func (it *Item) allFacts() Facts {
	facts := it.facts
	facts.Request, facts.BodySize = it.request, it.bodySize
	return facts
}

// RepeatedWrites counts the writes of the batch that had already succeeded in
// an earlier one.
func (b *Batch) RepeatedWrites(earlier *Batch) int {
	repeated := 0
	for _, done := range earlier.Items {
		if done.facts.Effect != provider.Writes || done.Signal().Kind != provider.Success {
			continue
		}
		for _, again := range b.Items {
			if again.request == done.request {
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
		longest = max(longest, it.Signal().Hint.Stated)
	}
	return longest
}
