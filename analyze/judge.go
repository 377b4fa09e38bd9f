package analyze

import (
	"cmp"
	"maps"
	"slices"

	"retrylint/analyze/attempt"
	"retrylint/analyze/internal/intern"
	"retrylint/analyze/link"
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
	texts   intern.Table[string]
	tallies *tallies
	// blamed holds, for a stated wait, the finding that gathers the requests sent during it.
	blamed map[*attempt.Attempt]*Finding
	// announced holds each fault that was shown live, and how long its call may go on.
	announced map[announcement]timeline.Instant
}

// A verdict is a finding and what is needed to file it.
type verdict struct {
	*Finding
	at timeline.Instant
	// tally is that of the call, and cause that of the response behind the fault.
	tally, cause *endpointTally
	byChance     Odds
	// announced says that it was shown live.
	announced bool
}

func newJudge(rules []*Rule, tallies *tallies, pedantic bool) *judge {
	return &judge{
		rules: rules, tallies: tallies, pedantic: pedantic,
		callers: map[uint64]int{}, blamed: map[*attempt.Attempt]*Finding{}, announced: map[announcement]timeline.Instant{},
	}
}

// forget drops what no open call can refer to any more.
func (j *judge) forget(now timeline.Instant) {
	maps.DeleteFunc(j.blamed, func(trigger *attempt.Attempt, _ *Finding) bool {
		return link.Expiry(trigger).Add(link.CallLifetime) < now
	})
	maps.DeleteFunc(j.announced, func(_ announcement, until timeline.Instant) bool { return until.Add(link.CallLifetime) < now })
}

// conclude judges an incident that is over, and adds it to its endpoint's tally.
func (j *judge) conclude(in incident) {
	j.tallies.observe(in)
	j.file(j.weigh(in))
}

// file makes findings of charges.
func (j *judge) file(charges []charge) {
	for _, c := range charges {
		if c.Trigger != nil && j.addToEarlier(c.Violation) {
			continue
		}
		finding := &Finding{Confidence: c.Confidence}
		if c.Confidence == Possible && !j.pedantic {
			j.hidden++
		} else {
			finding = j.describe(c.rule, c.level, c.call, c.Violation)
			finding.Caller = j.label(c.call.First.Caller)
			j.verdicts = append(j.verdicts, verdict{
				Finding: finding, at: c.Culprits[0].Sent, byChance: c.ByChance, announced: j.announced[announcementOf(c)] != 0,
				tally: j.tallies.at(c.call.First.Place), cause: j.tallies.at(cmp.Or(c.Trigger, c.call.First).Place),
			})
		}
		if c.Trigger != nil {
			j.blamed[c.Trigger] = finding
		}
	}
}

// addToEarlier makes the fault further evidence for its trigger's finding.
func (j *judge) addToEarlier(violation *Violation) bool {
	earlier := j.blamed[violation.Trigger]
	if earlier == nil || earlier.Confidence < violation.Confidence {
		return false
	}
	if n := len(earlier.Evidence); n > 0 && n < maxBystanders && earlier.Confidence == violation.Confidence {
		earlier.Evidence = append(earlier.Evidence, bystanderStep(violation.Culprits[0], violation.Trigger))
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

func (j *judge) shared(text string) string { return *j.texts.Share(text) }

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
		v.OutOf = v.cause.denominatorOf(v.Finding)
		findings = append(findings, *v.Finding)
	}
	j.verdicts = nil
	return findings, j.hidden
}
