package analyze

import "retrylint/analyze/loop"

// weighLoops returns what the loops are charged with.
func (a *Analyzer) weighLoops(loops []*loop.Loop) (charges []charge) {
	for _, found := range loops {
		call := &Call{Call: found.Call, levels: a.tuning(found.First).Levels}
		for _, rule := range a.judge.rules {
			if rule.CheckLoop == nil {
				continue
			}
			if c, breaks := chargeOf(rule, call, rule.CheckLoop(found)); breaks {
				if found.Ambiguous {
					c.Confidence = Possible
				}
				charges = append(charges, c)
			}
		}
	}
	return charges
}
