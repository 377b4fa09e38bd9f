package analyze

import (
	"slices"
	"time"

	"retrylint/analyze/link"
	"retrylint/provider"
)

// A HonouredHint is a hint that a client waited out. Set beside one that it did
// not, it shows what the client fails to understand.
type HonouredHint struct {
	Source      provider.HintSource
	Status      int16
	Hint, Pause time.Duration
	// Beaten marks the exception: an unknown API's reset that needed no
	// honouring, as a retry got through before it.
	Beaten bool
}

// maxHonouring is how many callers are remembered.
const maxHonouring = 1 << 12

// honouredHints holds, for each caller and host, the longest hint obeyed of each
// form and status.
type honouredHints map[uint64][]HonouredHint

func (o honouredHints) observe(call *Call) {
	if call.beatsReset() {
		o.add(call.First.CallerAtHost(), HonouredHint{Source: provider.GuessedReset, Beaten: true})
	}
	if call.Poll || call.Ambiguous {
		return
	}
	for _, retry := range call.Retries {
		hint := retry.After.Signal.Hint
		if retry.Early() > call.Tolerance {
			return // a later wait may be long enough by luck
		}
		if hint.Wait > 0 && retry.Pause() <= hint.Stated*3/2+time.Second {
			o.add(call.First.CallerAtHost(), HonouredHint{hint.Source, retry.After.Status, hint.Wait, retry.Pause(), false})
		}
	}
}

func (o honouredHints) add(client uint64, seen HonouredHint) {
	known := o[client]
	i := slices.IndexFunc(known, func(k HonouredHint) bool { return k.Source == seen.Source && k.Status == seen.Status })
	switch {
	case i < 0:
		if len(o) == maxHonouring {
			clear(o)
		}
		o[client] = append(known, seen)
	case seen.Hint > known[i].Hint:
		known[i] = seen
	}
}

// copyFor returns the part that bears on some calls, to be changed freely.
func (o honouredHints) copyFor(calls []*link.Call) honouredHints {
	part := honouredHints{}
	for _, call := range calls {
		part[call.First.CallerAtHost()] = slices.Clone(o[call.First.CallerAtHost()])
	}
	return part
}

func (c *Call) beatsReset() bool {
	return slices.ContainsFunc(c.Retries, func(r link.Retry) bool {
		return r.After.Signal.Hint.Source == provider.GuessedReset && r.Early() > c.Tolerance && r.Next.Succeeded()
	})
}
