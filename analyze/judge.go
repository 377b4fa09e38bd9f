package analyze

import (
	"cmp"
	"slices"

	"retrylint/timeline"
)

// A judge runs the rules on calls and keeps the findings.
type judge struct {
	rules    []*Rule
	pedantic bool
	verdicts []verdict
	hidden   int
	// callers numbers the callers in order of their first finding.
	callers map[uint64]int
	// texts shares the sentences that many findings repeat.
	texts cache[string]
}

// A verdict is a finding and what is needed to file it.
type verdict struct {
	*Finding
	at       timeline.Instant
	tally    *endpointTally
	byChance Odds
	// announced says that it was shown live.
	announced bool
}

func newJudge(rules []*Rule, pedantic bool) *judge {
	return &judge{rules: rules, pedantic: pedantic, callers: map[uint64]int{}, texts: cache[string]{}}
}

// check calls found for each rule that the call breaks.
func (j *judge) check(call *Call, found func(index int, level Level, fault *Fault)) {
	for i, rule := range j.rules {
		level, chosen := call.levels[rule.ID]
		if chosen && level == Off {
			continue
		}
		fault := rule.Check(call)
		if fault == nil {
			continue
		}
		if !chosen {
			level = rule.Level
			if fault.Milder {
				level--
			}
		}
		found(i, level, fault)
	}
}

// conclude judges a call that is over, and adds it to its endpoint's tally.
func (j *judge) conclude(call *Call) {
	tally := call.First.endpoint
	tally.Retries += call.Attempts - 1
	tally.Wasted += call.wasted
	tally.policy.observe(call)
	if len(call.Retries) >= call.BackoffWaits && len(call.OwnRetries()) >= call.BackoffWaits {
		tally.schedules++
	}
	j.check(call, func(i int, level Level, fault *Fault) {
		if fault.Trigger != nil && j.addToEarlier(fault) {
			return
		}
		finding := &Finding{Confidence: fault.Confidence}
		if fault.Confidence == Possible && !j.pedantic {
			j.hidden++
		} else {
			finding = j.describe(j.rules[i], level, call, fault)
			finding.Caller = j.label(call.First.caller)
			j.verdicts = append(j.verdicts, verdict{
				Finding: finding, at: fault.Culprits[0].Sent, tally: tally, byChance: fault.ByChance,
				announced: cmp.Or(fault.Trigger, call.First).announced&(1<<i) != 0,
			})
		}
		if fault.Trigger != nil {
			fault.Trigger.blamed = finding
		}
	})
}

// addToEarlier makes the fault further evidence for its trigger's finding.
func (j *judge) addToEarlier(fault *Fault) bool {
	earlier := fault.Trigger.blamed
	if earlier == nil || earlier.Confidence < fault.Confidence {
		return false
	}
	if n := len(earlier.Evidence); n > 0 && n < maxBystanders && earlier.Confidence == fault.Confidence {
		earlier.Evidence = append(earlier.Evidence, bystanderStep(fault.Culprits[0], fault.Trigger))
		slices.SortStableFunc(earlier.Evidence[1:], func(a, b Step) int { return cmp.Compare(a.Sent, b.Sent) })
	}
	return true
}

func (j *judge) label(caller uint64) int {
	if j.callers[caller] == 0 {
		j.callers[caller] = len(j.callers) + 1
	}
	return j.callers[caller]
}

func (j *judge) shared(text string) string { return *j.texts.share(text) }

// finish pools the evidence of each endpoint's calls, and sorts the findings.
func (j *judge) finish() (findings []Finding, hidden int) {
	flukes := map[*endpointTally]int{}
	for _, v := range j.verdicts {
		if v.byChance != Never {
			flukes[v.tally]++
		}
	}
	slices.SortStableFunc(j.verdicts, func(a, b verdict) int { return cmp.Compare(a.at, b.at) })
	findings = make([]Finding, 0, len(j.verdicts))
	for _, v := range j.verdicts {
		if v.byChance != Never && flukes[v.tally]*int(v.byChance) <= v.tally.schedules {
			v.Confidence = Possible
		}
		if v.Confidence == Possible && !j.pedantic {
			j.hidden++
			continue
		}
		v.tally.Findings++
		findings = append(findings, *v.Finding)
	}
	j.verdicts = nil
	return findings, j.hidden
}
