package probe

import (
	"fmt"

	"retrylint/probe/trial"
	"retrylint/proxy"
	"retrylint/proxy/fault"
)

// observations are what the runs so far have shown of the command.
type observations struct {
	batch, quotaAPI, outOfScope bool
	heldWrites                  int
}

func (o *observations) add(outcome *trial.Outcome) {
	o.batch = o.batch || outcome.History.SawBatch
	o.quotaAPI = o.quotaAPI || outcome.History.SawQuotaAPI
	o.outOfScope = o.outOfScope || len(outcome.Account.OutOfScope) > 0
	o.heldWrites += outcome.Account.HeldWrites
}

// suit reports whether a scenario could test the command.
func (o *observations) suit(scenario fault.Scenario) bool {
	switch scenario.Name {
	case fault.None, fault.Redirect, fault.Unauthorized, fault.HangUp, "reset":
		return false
	case fault.Batch:
		return o.batch
	case fault.Quota:
		return o.quotaAPI
	}
	return true
}

// notes say which requests were real.
func (o *observations) notes(options proxy.Options) []string {
	if options.Offline {
		return []string{"Offline: the proxy forwarded no request."}
	}
	notes := []string{"Writes were forwarded to the real API (--forward-writes)."}
	if options.HoldWrites && o.heldWrites == 0 {
		notes[0] = "No write was forwarded to the real API; that takes --forward-writes."
	} else if options.HoldWrites {
		notes[0] = fmt.Sprintf("Writes were not forwarded: %d got a made-up success. --forward-writes sends them to the real API.", o.heldWrites)
	}
	if o.outOfScope {
		notes = append(notes, "Traffic to hosts outside --host passed untouched, writes included.")
	}
	return notes
}
