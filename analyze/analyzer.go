package analyze

import (
	"cmp"
	"net/http"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/analyze/link"
	"retrylint/analyze/loop"
	"retrylint/provider"
	"retrylint/timeline"
)

// sweepInterval is how often, in the capture's time, what is long over is forgotten.
const sweepInterval = time.Minute

// An Analyzer judges a stream of exchanges that come in about the order in
// which they completed. It is a timeline.Sink, and not safe for concurrent use.
type Analyzer struct {
	settings  Settings
	describer *attempt.Describer
	linker    *link.Linker
	tallies   *tallies
	limits    *limits
	gaps      gaps
	honoured  honouredHints
	loops     loop.Finder
	lookups   lookups
	unretried unretried
	judge     *judge
	// next is the attempt being added and item that of a batch, which would otherwise
	// be allocated each time.
	next, item attempt.Attempt

	summary   Summary
	unread    unread
	traffic   traffic
	trial     trial
	nextSweep timeline.Instant
	// now is the latest time in the capture.
	now timeline.Instant
	// clockStep is where the capture's clock last went back.
	clockStep timeline.Origin
}

// New returns an analyzer that runs the rules.
func New(rules []*Rule, dialects *provider.Set, settings Settings) *Analyzer {
	a := &Analyzer{
		settings: settings, describer: attempt.NewDescriber(dialects, settings.Options), tallies: &tallies{},
		traffic: traffic{byHost: map[uint64]*Traffic{}}, limits: newLimits(), honoured: honouredHints{}, lookups: lookups{},
	}
	a.linker = link.New(link.Options{Tolerance: a.tolerance, MayHide: a.gaps.between})
	a.judge = newJudge(rules, a.tallies, settings)
	return a
}

// Exchange takes the next exchange.
func (a *Analyzer) Exchange(exchange *timeline.Exchange) {
	if a.describe(exchange, &a.next) {
		a.add(&a.next)
	}
}

func (a *Analyzer) describe(exchange *timeline.Exchange, next *attempt.Attempt) bool {
	host := a.describer.Host(exchange.Request.Host)
	if !host.InScope {
		return false
	}
	a.unread.sealed.observe(exchange.Server)
	note := func(kind timeline.NoteKind, detail string) {
		a.unread.add(timeline.Note{Kind: kind, Detail: detail, Host: host.Name, Origin: exchange.Origin}, true)
	}
	switch {
	case exchange.Sent == 0:
		note(timeline.Untimed, "")
	case exchange.Outcome == timeline.Lost:
		note(timeline.LostResponse, "")
	case exchange.Outcome == timeline.Cancelled:
		note(timeline.CancelledRequest, "")
	}
	if !exchange.Judgeable() && !exchange.IsRefusedConnect() {
		return false
	}
	unread, err := a.describer.Describe(exchange, host, next)
	if err != nil {
		note(timeline.UnreadableEntry, err.Error())
		return false
	}
	if unread.Kind != "" {
		note(unread.Kind, unread.Detail)
	}
	return true
}

// Note takes a reader's word of something unread.
func (a *Analyzer) Note(note timeline.Note) {
	// A handshake that names no server was made to the address itself.
	hostKnown := isName(note.Host) || note.Kind.Encrypted() && note.Kind != timeline.Undecryptable
	inScope := a.describer.Host(note.Host).InScope
	if hostKnown && !inScope {
		return
	}
	a.unread.add(note, inScope)
	switch note.Kind {
	case timeline.Gap, timeline.OrphanResponse:
		a.gaps.add(note)
	case timeline.ClockStep:
		// No wait can be measured across the step, so everything starts afresh.
		a.sweep(timeline.Forever)
		a.now, a.nextSweep, a.clockStep = note.At, 0, note.Origin
	}
}

func (a *Analyzer) add(next *attempt.Attempt) {
	if next.Relayed {
		a.summary.Exchanges++
		return
	}
	if !next.IsConnect {
		a.count(next)
	}
	if next.Origin.Packet < a.clockStep.Packet && next.Origin.File == a.clockStep.File {
		return // it began on the old clock and ended on the new one
	}
	a.now = max(a.now, next.Answered)
	a.sweep(next.Sent)
	if a.loops.Add(next); next.IsConnect {
		return
	}
	next.Host.Observe(next)
	a.trial.observe(next)
	if next.Place.Method != http.MethodOptions {
		a.follow(next)
	}
	if next.Batch != nil {
		a.addItems(next)
	}
}

func (a *Analyzer) count(next *attempt.Attempt) {
	a.summary.Exchanges++
	a.summary.Start = min(cmp.Or(a.summary.Start, next.Sent), next.Sent)
	a.summary.End = max(a.summary.End, next.Answered)
	if holdsThrottle(next) {
		a.summary.Throttled++
	}
	a.tallies.count(next)
	a.unread.losses.observe(next)
	a.traffic.observe(next)
}

func holdsThrottle(a *attempt.Attempt) bool {
	return a.Signal.Kind.IsThrottle() || a.Batch != nil && a.Batch.HoldsThrottle()
}

func (a *Analyzer) addItems(batch *attempt.Attempt) {
	for _, item := range batch.Batch.Items {
		a.item = a.describer.ItemOf(batch, item)
		a.tallies.count(&a.item)
		a.follow(&a.item)
	}
}

// follow files an attempt with its call and its limit.
func (a *Analyzer) follow(next *attempt.Attempt) {
	a.limits.match(next, a.tolerance)
	a.honoured.observeAttempt(next)
	a.lookups.observe(next)
	if late := a.unretried.retriedBy(next); late != nil {
		a.judge.conclude(*late)
	}
	kept, ready := a.linker.Add(next)
	if kept != nil && (kept.InTrouble() || kept.StatesWait()) {
		a.limits.record(kept)
	}
	if ready != nil {
		a.conclude(ready)
	}
}

// sweep judges the incidents that are over.
func (a *Analyzer) sweep(now timeline.Instant) {
	if a.linker.Close(now, a.conclude); now >= a.nextSweep {
		a.unretried.expire(now, a.judge.conclude)
		a.judge.file(a.weighLoops(a.loops.Close(now)))
		a.lookups.forget(now)
		a.limits.forget(now)
		a.judge.forget(now)
		a.nextSweep = now.Add(sweepInterval)
	}
}

func (a *Analyzer) conclude(over []*link.Incident) {
	for _, in := range a.prepare(over, a.honoured) {
		if a.unretried.hold(in) {
			continue
		}
		a.judge.conclude(in)
		// An attempt must not keep a chain of all earlier throttles alive.
		for _, call := range in.Readings[0] {
			call.First.ActiveWait = nil
			for _, retry := range call.Retries {
				retry.Next.ActiveWait = nil
			}
		}
	}
}

func (a *Analyzer) tolerance(next *attempt.Attempt) time.Duration { return a.tuning(next).Tolerance }

func (a *Analyzer) tuning(next *attempt.Attempt) Tuning {
	if a.settings.Tune == nil {
		return Tuning{Thresholds: DefaultThresholds()}
	}
	return a.settings.Tune(next.Host.Name, next.Path())
}

// Finish judges what is still open and returns the result. It is the last call.
func (a *Analyzer) Finish() *Result {
	a.sweep(timeline.Forever)
	result := &Result{Summary: a.summary, Traffic: a.traffic.finish()}
	result.Summary.Tested = a.trial.tested
	if count := a.linker.CutShort(); count > 0 {
		const detail = "with so many calls failing, some were not watched for a late retry"
		a.unread.add(timeline.Note{Kind: timeline.OverLimit, Detail: detail, Count: count}, true)
	}
	a.unread.finish(result)
	result.Findings, result.Summary.Hidden = a.judge.finish()
	result.Endpoints = a.tallies.summaries()
	return result
}
