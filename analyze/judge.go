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

const (
	// maxCallers is how many callers keep their number. Past it they get new ones.
	maxCallers = 1 << 16
	// maxGathering is how many findings on a wait may gather evidence before they are spooled.
	maxGathering = 1 << 10
)

// A judge runs the rules on calls and files the findings.
type judge struct {
	rules    []*Rule
	pedantic bool
	sample   sample
	hidden   int
	// callers numbers the callers in order of their first finding.
	callers    map[uint64]int
	lastCaller int
	// texts shares the sentences that many findings repeat.
	texts   intern.Table[string]
	tallies *tallies
	// blamed holds the stated waits that have a finding, by their response.
	blamed map[uint64]blame
	// gathering is the latest of those findings that are left out of the sample.
	gathering []gathering
	scratch   []byte
	live      live
}

// A blame gathers the requests that were sent during one wait.
type blame struct {
	// finding is nil if it is hidden, or no longer in memory.
	finding    *Finding
	confidence Confidence
	until      timeline.Instant
}

type gathering struct {
	verdict
	wait uint64
}

func newJudge(rules []*Rule, tallies *tallies, settings Settings) *judge {
	return &judge{
		rules: rules, tallies: tallies, pedantic: settings.Pedantic, sample: sample{sampler: settings.Sampler, kinds: map[traits]*kind{}},
		callers: map[uint64]int{}, blamed: map[uint64]blame{}, live: live{announced: map[announcement]timeline.Instant{}},
	}
}

// idOf names an attempt without keeping it in memory.
func idOf(a *attempt.Attempt) uint64 {
	return attempt.Mix(attempt.Mix(a.CallerAndRequest(), uint64(a.Sent)), a.Connection+uint64(a.Origin.Line+a.Origin.Packet)<<32)
}

// forget drops what no open call can refer to any more.
func (j *judge) forget(now timeline.Instant) {
	maps.DeleteFunc(j.blamed, func(_ uint64, b blame) bool { return b.until < now })
	maps.DeleteFunc(j.live.announced, func(_ announcement, until timeline.Instant) bool { return until < now })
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
		var finding *Finding
		if c.Confidence == Possible && !j.pedantic {
			j.hidden++
		} else {
			finding = j.record(c)
		}
		if c.Trigger != nil {
			j.blamed[idOf(c.Trigger)] = blame{finding, c.Confidence, link.Expiry(c.Trigger).Add(link.CallLifetime)}
		}
	}
}

// record returns the charge's finding, or nil if that has left memory.
func (j *judge) record(c charge) *Finding {
	finding, inFull := j.outline(c), j.sample.sampler.needsEveryDetail()
	if inFull {
		j.addDetail(finding, c)
	}
	finding.Caller, finding.rank.at = j.label(c.call.First.Caller), c.Culprits[0].Sent
	first := cmp.Or(c.Trigger, c.call.First)
	step := stepOf(first)
	kind, kept := j.sample.add(finding, traits{
		tally: j.tallies.at(c.call.First.Place), cause: j.tallies.at(first.Place), byChance: c.ByChance,
		start: start{step.Throttled, step.Failed, c.Trigger != nil},
	})
	if kept && !inFull {
		j.addDetail(finding, c)
	}
	j.live.filed(c, kind)
	switch {
	case kept:
		return finding
	case j.sample.sampler.Spool == nil:
		return nil
	case c.Trigger == nil:
		j.scratch = verdict{finding, kind}.spool(j.scratch)
		return nil
	}
	j.spoolGathered(maxGathering - 1)
	j.gathering = append(j.gathering, gathering{verdict{finding, kind}, idOf(c.Trigger)})
	return finding
}

func (j *judge) spoolGathered(leave int) {
	for ; len(j.gathering) > leave; j.gathering = j.gathering[1:] {
		oldest := j.gathering[0]
		if b := j.blamed[oldest.wait]; b.finding == oldest.Finding {
			j.blamed[oldest.wait] = blame{nil, b.confidence, b.until}
		}
		j.scratch = oldest.spool(j.scratch)
	}
}

// addToEarlier makes the fault further evidence for its trigger's finding.
func (j *judge) addToEarlier(violation *Violation) bool {
	earlier, found := j.blamed[idOf(violation.Trigger)]
	if !found || earlier.confidence < violation.Confidence {
		return false
	}
	if f := earlier.finding; f != nil && len(f.Evidence) < maxBystanders && f.Confidence == violation.Confidence {
		f.Evidence = append(f.Evidence, bystanderStep(violation.Culprits[0], violation.Trigger))
		slices.SortStableFunc(f.Evidence[1:], func(a, b Step) int { return cmp.Compare(a.Sent, b.Sent) })
	}
	return true
}

func (j *judge) label(caller uint64) int {
	if j.callers[caller] == 0 {
		if len(j.callers) == maxCallers {
			clear(j.callers)
		}
		j.lastCaller++
		j.callers[caller] = j.lastCaller
	}
	return j.callers[caller]
}

func (j *judge) shared(text string) string { return *j.texts.Share(text) }

// finish pools the evidence of each endpoint's calls, and sorts the findings.
func (j *judge) finish() (findings []Finding, hidden int) {
	j.spoolGathered(0)
	verdicts := j.sample.inOrder()
	flukes := map[*endpointTally]int{}
	for _, v := range verdicts {
		if v.kind.byChance != Never {
			flukes[v.kind.tally] += v.Count()
		}
	}
	findings = make([]Finding, 0, len(verdicts))
	for _, v := range verdicts {
		tally := v.kind.tally
		if v.kind.byChance != Never && flukes[tally]*int(v.kind.byChance) <= tally.schedules {
			v.Confidence = Possible
		}
		if v.Confidence == Possible && !j.pedantic {
			j.hidden += v.Count()
			continue
		}
		tally.Findings += v.Count()
		v.OutOf = v.kind.cause.denominatorOf(v.Finding)
		findings = append(findings, *v.Finding)
	}
	return findings, j.hidden
}
