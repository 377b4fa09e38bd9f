package analyze

import (
	"cmp"
	"slices"

	"retrylint/timeline"
)

// Every finding stays in memory until there are keepAll. Until there are
// keepSome, each kind keeps keepOfKind, and from then on only its first and its longest calls.
const keepAll, keepSome, keepOfKind = 2000, 6000, 21

// A Sampler bounds the findings that the analyzers of one report hold in memory.
// Those left out are counted by a finding of their kind. It is for one goroutine.
type Sampler struct {
	// Class tells apart the findings that the caller will treat differently for
	// their URL. It may be nil.
	Class func(*Finding) string
	// Spool takes the findings that are left out, for EveryFinding. It may be nil.
	Spool Spool

	kept int
	// spooled numbers the kinds that have findings in the spool.
	spooled int
}

// traits are all that any later decision on a finding rests on: whether it is
// shown, ignored or in a baseline, and how it is grouped and counted.
type traits struct {
	rule, sdk        string
	level            Level
	confidence       Confidence
	endpoint         Endpoint
	code             timeline.CodeLocation
	class            string
	hasCause, pooled bool
	start            start
	// tally is that of the call, and cause that of the response behind the fault.
	tally, cause *endpointTally
	byChance     Odds
}

// A start is the part of a first step that chooses a denominator.
type start struct{ throttled, failed, ofAnother bool }

// A kind is the findings of one capture that have the same traits.
type kind struct {
	traits
	first *Finding
	// kept counts those in memory, and longest is the most attempts among them.
	kept, longest int
	// unshown counts those that Provisional has yet to give.
	unshown int
}

// A rest is the findings of a kind that were left out.
type rest struct {
	count int
	// number marks them in the spool, from 1.
	number int
	spool  Spool
	// caller and code are what the finding that stands for them had at first,
	// and lastCaller is the highest of theirs.
	caller, lastCaller int
	code               *timeline.CodeLocation
}

// A rank orders findings by capture, by time, and then as they were made.
type rank struct {
	at              timeline.Instant
	capture, serial uint32
}

func (r rank) compare(other rank) int {
	return cmp.Or(cmp.Compare(r.capture, other.capture), cmp.Compare(r.at, other.at), cmp.Compare(r.serial, other.serial))
}

// Count returns how many findings this one stands for, itself included. It is
// more than 1 only in a storm.
func (f *Finding) Count() int {
	if f.rest == nil {
		return 1
	}
	return 1 + f.rest.count
}

// A sample is the findings of one capture.
type sample struct {
	// sampler is nil if all are to be kept.
	sampler *Sampler
	kinds   map[traits]*kind
	kept    []verdict
	serial  uint32
}

// A verdict is a finding and its kind.
type verdict struct {
	*Finding
	kind *kind
}

// add files a finding, and reports whether it stays in memory.
func (s *sample) add(f *Finding, t traits) (k *kind, kept bool) {
	s.serial++
	f.rank.serial = s.serial
	k = s.kindOf(f, t)
	if s.sampler.admits(f, k) {
		k.kept, k.longest, s.kept = k.kept+1, max(k.longest, f.Attempts), append(s.kept, verdict{f, k})
		return k, true
	}
	if k.first.rest == nil {
		s.sampler.spooled++
		k.first.rest = &rest{number: s.sampler.spooled, spool: s.sampler.Spool, caller: k.first.Caller, code: k.first.Code}
	}
	others := k.first.rest
	others.count, others.lastCaller = others.count+1, max(others.lastCaller, f.Caller)
	return k, false
}

// kindOf completes the traits with those that the finding shows.
func (s *sample) kindOf(f *Finding, t traits) *kind {
	t.rule, t.level, t.confidence, t.endpoint, t.hasCause, t.pooled = f.Rule, f.Level, f.Confidence, f.Endpoint, f.Cause != "", f.Pooled
	t.sdk = f.SDK
	if f.Code != nil {
		t.code = timeline.CodeLocation{File: f.Code.File, Line: f.Code.Line, Column: f.Code.Column}
	}
	if s.sampler != nil && s.sampler.Class != nil {
		t.class = s.sampler.Class(f)
	}
	k := s.kinds[t]
	if k == nil {
		k = &kind{traits: t, first: f}
		s.kinds[t] = k
	}
	return k
}

// needsEveryDetail reports whether even the findings that are left out are read.
func (s *Sampler) needsEveryDetail() bool { return s != nil && (s.Class != nil || s.Spool != nil) }

func (s *Sampler) admits(f *Finding, k *kind) bool {
	if s == nil {
		return true
	}
	if k.kept > 0 && f.Attempts <= k.longest && s.kept >= keepAll && (k.kept >= keepOfKind || s.kept >= keepSome) {
		return false
	}
	s.kept++
	return true
}

// inOrder returns the findings that were kept, and ends the sample.
func (s *sample) inOrder() []verdict {
	kept := s.kept
	s.kept, s.kinds = nil, nil
	slices.SortFunc(kept, func(a, b verdict) int { return a.rank.compare(b.rank) })
	return kept
}
