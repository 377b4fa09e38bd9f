package analyze

import (
	"slices"
	"time"

	"retrylint/analyze/attempt"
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

var beaten = HonouredHint{Source: provider.GuessedReset, Beaten: true}

// maxHonouring is how many callers are remembered.
const maxHonouring = 1 << 12

// honouredHints holds, for each caller and host, the longest hint obeyed of each
// form and status.
type honouredHints map[uint64][]HonouredHint

func (o honouredHints) observe(call *Call) {
	if call.beatsReset() {
		o.add(call.First.CallerAtHost(), beaten)
	}
	if call.Poll {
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

// observeAttempt learns of a beaten reset at once, in time for calls that end sooner.
func (o honouredHints) observeAttempt(a *attempt.Attempt) {
	if stated := a.ActiveWait; stated != nil && stated.Signal.Hint.Source == provider.GuessedReset && stated.Failed() && stated.Request == a.Request && a.Succeeded() {
		o.add(a.CallerAtHost(), beaten)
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

// copyOf returns the part that bears on some incidents, to be changed freely.
func (o honouredHints) copyOf(incidents []*link.Incident) honouredHints {
	part := honouredHints{}
	for _, in := range incidents {
		for _, call := range in.Readings[0] {
			part[call.First.CallerAtHost()] = slices.Clone(o[call.First.CallerAtHost()])
		}
	}
	return part
}

func (c *Call) beatsReset() bool {
	return slices.ContainsFunc(c.Retries, func(r link.Retry) bool {
		return r.After.Signal.Hint.Source == provider.GuessedReset && r.Early() > c.Tolerance && r.Next.Succeeded()
	})
}
