package attempt

import "retrylint/sdk"

// maxAgents bounds the cache of recognised User-Agent values.
const maxAgents = 1024

// agents remembers which SDK gives which clues. Its zero value is ready.
type agents struct {
	known map[sdk.Clues]agent
	// latest saves the look-up while one program is sending.
	latest agent
}

type agent struct {
	clues sdk.Clues
	sdk   *sdk.SDK
}

func (a *agents) recognise(clues sdk.Clues) *sdk.SDK {
	if a.latest.sdk != nil && a.latest.clues == clues {
		return a.latest.sdk
	}
	if a.latest = a.known[clues]; a.latest.sdk == nil {
		if a.known == nil || len(a.known) == maxAgents {
			a.known = map[sdk.Clues]agent{}
		}
		a.latest = agent{clues.Clone(), sdk.Recognise(clues)}
		a.known[a.latest.clues] = a.latest
	}
	return a.latest.sdk
}
