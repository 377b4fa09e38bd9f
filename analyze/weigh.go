package analyze

import (
	"cmp"
	"fmt"
	"slices"

	"retrylint/analyze/attempt"
	"retrylint/analyze/backoff"
	"retrylint/analyze/link"
)

// A fixed sleep proves a fault once that shows in so many of its retries, and in
// such a share of them all. Chance joins fewer into long calls.
const leastPooled, pooledShare = 6, 0.6

// A charge is a rule that a call breaks in one reading of its incident.
type charge struct {
	*Violation
	rule  *Rule
	level Level
	call  *Call
}

// check runs the rules on one reading.
func (j *judge) check(reading []*Call) (charges []charge) {
	for _, call := range reading {
		for _, rule := range j.rules {
			if rule.Check == nil {
				continue
			}
			if c, breaks := chargeOf(rule, call, rule.Check(call)); breaks {
				charges = append(charges, c)
			}
		}
	}
	return charges
}

// chargeOf gives a violation its level. It reports false for none, and for a rule that is off.
func chargeOf(rule *Rule, call *Call, violation *Violation) (charge, bool) {
	if violation == nil {
		return charge{}, false
	}
	level, chosen := call.levels[rule.ID]
	if !chosen {
		level = violation.level(rule)
	}
	return charge{violation, rule, level, call}, !chosen || level != Off
}

func (v *Violation) level(rule *Rule) Level {
	if v.Milder {
		return rule.Level - 1
	}
	return rule.Level
}

// weigh returns what an incident is charged with. A charge stands if every
// reading that cannot be ruled out blames the same request; the other charges
// of the likeliest reading are only Possible.
func (j *judge) weigh(in incident) []charge {
	sheets := make([]chargeSheet, len(in.readings))
	for i, reading := range in.readings {
		sheets[i].charges = j.check(reading)
		for _, c := range sheets[i].charges {
			c.allowForGaps()
		}
	}
	if len(sheets) == 1 {
		return sheets[0].charges
	}
	for i := range sheets {
		sheets[i].index()
	}
	var standing chargeSheet
	var doubted []charge
	for i, sheet := range sheets {
		for _, c := range sheet.charges {
			blames := func(other chargeSheet) bool { return !other.blames(c) }
			if !slices.ContainsFunc(sheets, blames) && !standing.blames(c) {
				standing.add(c)
			} else if i == 0 {
				doubted = append(doubted, c)
			}
		}
	}
	pooled := map[*Rule]bool{}
	// The example is the least of them, since chance joins short calls into long ones.
	slices.SortStableFunc(doubted, func(a, b charge) int { return cmp.Compare(len(a.Culprits), len(b.Culprits)) })
	for _, c := range doubted {
		if c.rule.OnWaits && !pooled[c.rule] && c.Confidence > Possible && pervades(c.rule, in, sheets) {
			pooled[c.rule] = true
			c.Message, c.ByChance, c.Pooled = c.Message+" "+statisticOf(in.Sleep), Never, true
		} else {
			c.Confidence = Possible
		}
		standing.charges = append(standing.charges, c)
	}
	return standing.charges
}

// allowForGaps lets each hole in the capture explain one culprit away, unless
// the client's own count shows that no attempt is missing.
func (c charge) allowForGaps() {
	culprit := c.Culprits[0]
	complete := c.Confidence == Certain && (culprit.Counted || culprit == c.call.First)
	if !complete && c.call.gaps.hiding >= len(c.Culprits) {
		c.Confidence = Possible
	}
}

// A chargeSheet is the charges of one reading.
type chargeSheet struct {
	charges   []charge
	byCulprit map[*attempt.Attempt][]charge
}

func (s *chargeSheet) index() {
	charges := s.charges
	s.charges = nil
	for _, c := range charges {
		s.add(c)
	}
}

func (s *chargeSheet) add(c charge) {
	if s.charges = append(s.charges, c); c.Confidence == Possible {
		return
	}
	if s.byCulprit == nil {
		s.byCulprit = map[*attempt.Attempt][]charge{}
	}
	for _, culprit := range c.Culprits {
		s.byCulprit[culprit] = append(s.byCulprit[culprit], c)
	}
}

// blames reports whether the sheet has the same charge against one of its
// culprits. A request that went into a wait is at fault too if it was a retry.
func (s *chargeSheet) blames(c charge) bool {
	same := func(own charge) bool { return own.rule == c.rule || c.Trigger != nil && own.rule.OnWaits }
	return slices.ContainsFunc(c.Culprits, func(a *attempt.Attempt) bool { return slices.ContainsFunc(s.byCulprit[a], same) })
}

func (s *chargeSheet) culprits(rule *Rule) (count int) {
	for _, c := range s.charges {
		if c.rule == rule && c.Confidence > Possible {
			count += len(c.Culprits)
		}
	}
	return count
}

// pervades reports whether every reading breaks a rule too often for that to be
// an accident of its pairing.
func pervades(rule *Rule, in incident, sheets []chargeSheet) bool {
	if in.Sleep == nil {
		return false
	}
	for i, reading := range in.Readings {
		slept := 0
		for _, call := range reading {
			slept += len(call.Where(func(r link.Retry) bool { return !r.After.StatesWait() || r.Early() > 0 }))
		}
		if culprits := sheets[i].culprits(rule); culprits < leastPooled || float64(culprits) < pooledShare*float64(slept) {
			return false
		}
	}
	return true
}

// statisticOf says what proves a fault that no single call does.
func statisticOf(sleep *link.Spike) string {
	return fmt.Sprintf("Identical calls could not be told apart, so this one is an example: %.0f%% of failures are followed after %s; chance gives %.0f%%.",
		100*sleep.Share, backoff.FormatDuration(sleep.Lag), 100*sleep.Chance)
}
