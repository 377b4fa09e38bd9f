package attempt

import (
	"slices"
	"time"

	"retrylint/provider"
)

// A Batch is the requests that travelled in one exchange.
type Batch struct {
	Items []Item
	forms []itemForm
}

// An Item is one request of a batch. It is small, since a HAR's are all held until it ends.
type Item struct {
	request        uint64
	bodySize, form uint32
}

// An itemForm is all of an item but its body. The documents of a bulk share one.
type itemForm struct {
	Facts
	method, target string
	status         int
}

// add takes the next item, given the facts of its batch.
func (b *Batch) add(form itemForm, outer *Facts) {
	request, bodySize := form.Request, form.BodySize
	form.Request, form.BodySize = 0, 0
	form.SDK, form.Caller, form.Credential, form.Batch, form.IsItem = outer.SDK, outer.Caller, outer.Credential, b, true
	if form.status == 0 {
		form.Signal = noAnswer
	}
	if n := len(b.forms); n == 0 || b.forms[n-1] != form {
		b.forms = append(b.forms, form)
	}
	b.Items = append(b.Items, Item{request, bodySize, uint32(len(b.forms) - 1)})
}

// whole returns the item's form with its body filled in.
func (b *Batch) whole(it Item) itemForm {
	form := b.forms[it.form]
	form.Request, form.BodySize = it.request, it.bodySize
	return form
}

// HoldsThrottle reports whether some item was throttled.
func (b *Batch) HoldsThrottle() bool {
	return slices.ContainsFunc(b.forms, func(form itemForm) bool { return form.Signal.Kind.IsThrottle() })
}

// RepeatedWrites counts the writes of the batch that had already succeeded in
// an earlier one.
func (b *Batch) RepeatedWrites(earlier *Batch) int {
	repeated := 0
	for _, done := range earlier.Items {
		form := &earlier.forms[done.form]
		if form.Effect == provider.Writes && form.Signal.Kind == provider.Success &&
			slices.ContainsFunc(b.Items, func(again Item) bool { return again.request == done.request }) {
			repeated++
		}
	}
	return repeated
}

// LongestHint returns the longest wait that any item was given.
func (b *Batch) LongestHint() (longest time.Duration) {
	for _, form := range b.forms {
		longest = max(longest, form.Signal.Hint.Stated)
	}
	return longest
}
