package analyze

import (
	"slices"
	"time"

	"retrylint/provider"
)

// An Obedience is a hint that a client waited out. Set beside one that it did
// not, it shows what the client fails to understand.
type Obedience struct {
	Source      provider.HintSource
	Status      int16
	Hint, Pause time.Duration
}

// obediences holds, for each caller and host, the longest hint obeyed of each
// form and status.
type obediences map[uint64][]Obedience

func (o obediences) observe(call *Call) {
	if call.Poll || call.Tangled {
		return
	}
	for _, retry := range call.Retries {
		hint := retry.After.Signal.Hint
		if retry.Early() > call.Tolerance {
			return // a later wait may be long enough by luck
		}
		if hint.Wait > 0 && retry.Pause() <= hint.Stated*3/2+time.Second {
			o.add(call.First.callerAtHost(), Obedience{hint.Source, retry.After.Status, hint.Wait, retry.Pause()})
		}
	}
}

func (o obediences) add(client uint64, seen Obedience) {
	known := o[client]
	i := slices.IndexFunc(known, func(k Obedience) bool { return k.Source == seen.Source && k.Status == seen.Status })
	switch {
	case i < 0:
		if len(o) == maxCached {
			clear(o)
		}
		o[client] = append(known, seen)
	case seen.Hint > known[i].Hint:
		known[i] = seen
	}
}
