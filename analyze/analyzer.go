package analyze

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"retrylint/provider"
	"retrylint/timeline"
)

// sweepInterval is how often, in the capture's time, finished calls are judged.
const sweepInterval = 5 * time.Second

// An Analyzer judges a stream of exchanges that come in about the order in
// which they completed. It is a timeline.Sink, and not safe for concurrent use.
type Analyzer struct {
	settings  Settings
	tolerance time.Duration
	describer *describer
	endpoints *endpoints
	threads   *threads
	limits    *limits
	gaps      gaps
	obeyed    obediences
	judge     *judge
	live      live

	summary   Summary
	coverage  timeline.Coverage
	nextSweep timeline.Instant
	// now is the latest time in the capture.
	now timeline.Instant
	// clockStep is where the capture's clock last went back.
	clockStep timeline.Origin
}

// New returns an analyzer that runs the rules.
func New(rules []*Rule, dialects *provider.Set, settings Settings) *Analyzer {
	return &Analyzer{
		settings: settings, tolerance: DefaultThresholds().Tolerance,
		describer: newDescriber(dialects, settings), endpoints: newEndpoints(settings.InScope),
		threads: newThreads(), limits: newLimits(), obeyed: obediences{}, judge: newJudge(rules, settings.Pedantic),
	}
}

// Exchange takes the next exchange.
func (a *Analyzer) Exchange(exchange *timeline.Exchange) {
	var attempt Attempt
	if a.describe(exchange, &attempt) {
		a.add(&attempt)
	}
}

func (a *Analyzer) describe(exchange *timeline.Exchange, attempt *Attempt) bool {
	request := &exchange.Request
	site := a.endpoints.site(request.Host)
	if !site.inScope {
		return false
	}
	note := func(kind timeline.NoteKind, detail string) {
		a.coverage.Add(timeline.Note{Kind: kind, Detail: detail, Host: site.host, Origin: exchange.Origin})
	}
	switch {
	case exchange.Sent == 0:
		note(timeline.Untimed, "")
	case exchange.Outcome == timeline.Lost:
		note(timeline.LostResponse, "")
	case exchange.Outcome == timeline.Cancelled:
		note(timeline.CancelledRequest, "")
	}
	if !exchange.Judgeable() {
		return false
	}
	facts, unread, err := a.describer.facts(exchange)
	if err != nil {
		note(timeline.UnreadableEntry, err.Error())
		return false
	}
	if unread.Kind != "" {
		note(unread.Kind, unread.Detail)
	}
	*attempt = Attempt{
		Facts:  facts,
		Issued: cmp.Or(exchange.Issued, exchange.Sent), Sent: exchange.Sent, Answered: max(exchange.Received, exchange.Sent),
		Status: int16(exchange.Response.Status), Outcome: outcomeOf(exchange),
		protocol: exchange.Protocol, secure: request.Scheme == "https", connection: exchange.Connection,
		site: site, target: request.Target, origin: exchange.Origin, code: exchange.Code,
	}
	if attempt.Signal.InBody {
		attempt.Answered = max(attempt.Answered, exchange.Finished)
	}
	a.endpoints.place(attempt, request.Method)
	return true
}

// Note takes a reader's word of something unread.
func (a *Analyzer) Note(note timeline.Note) {
	// A handshake that names no server was made to the address itself.
	hostKnown := isName(note.Host) || note.Kind.Encrypted() && note.Kind != timeline.Undecryptable
	if hostKnown && !a.endpoints.site(note.Host).inScope {
		return
	}
	a.coverage.Add(note)
	switch note.Kind {
	case timeline.Gap, timeline.OrphanResponse:
		a.gaps.add(note)
	case timeline.ClockStep:
		// No wait can be measured across the step, so everything starts afresh.
		a.sweep(forever)
		a.now, a.nextSweep, a.clockStep = note.At, 0, note.Origin
	}
}

func (a *Analyzer) add(attempt *Attempt) {
	a.count(attempt)
	if attempt.origin.Packet < a.clockStep.Packet && attempt.origin.File == a.clockStep.File {
		return // it began on the old clock and ended on the new one
	}
	if attempt.Sent >= a.nextSweep {
		a.sweep(attempt.Sent)
		a.nextSweep = attempt.Sent.Add(sweepInterval)
	}
	a.now = max(a.now, attempt.Answered)
	attempt.site.observe(attempt)
	if attempt.endpoint.Method != http.MethodOptions {
		a.follow(attempt)
	}
	if attempt.Batch != nil {
		a.addItems(attempt)
	}
}

func (a *Analyzer) count(attempt *Attempt) {
	a.summary.Exchanges++
	a.summary.Start = min(cmp.Or(a.summary.Start, attempt.Sent), attempt.Sent)
	a.summary.End = max(a.summary.End, attempt.Answered)
	throttled := func(it item) bool { return it.Signal.Kind.IsThrottle() }
	if attempt.Signal.Kind.IsThrottle() || attempt.Batch != nil && slices.ContainsFunc(attempt.Batch.items, throttled) {
		a.summary.Throttled++
	}
	attempt.tally()
}

func (a *Attempt) tally() {
	a.endpoint.requests++
	if a.Signal.Kind.IsThrottle() {
		a.endpoint.Throttles++
	}
}

func (a *Analyzer) addItems(batch *Attempt) {
	for _, it := range batch.Batch.items {
		attempt := *batch
		attempt.Facts, attempt.target, attempt.Status, attempt.During = it.Facts, it.target, int16(it.status), nil
		if it.status == 0 {
			attempt.Outcome = timeline.Lost
		}
		a.endpoints.place(&attempt, it.method)
		attempt.tally()
		a.follow(&attempt)
	}
}

// follow files an attempt with its thread and its limit. Most are healthy and
// belong to neither, and cost no allocation.
func (a *Analyzer) follow(attempt *Attempt) {
	a.limits.match(attempt, a.tolerance)
	a.threads.noteRenewal(attempt)
	t := a.threads.find(attempt)
	if t == nil && !attempt.opensThread() {
		a.threads.remember(attempt)
		if !attempt.notable() && !attempt.statesWait() {
			return
		}
	}
	kept := attempt.keep()
	if kept.opensThread() || kept.statesWait() {
		a.limits.record(kept)
	}
	switch {
	case t != nil:
		t.add(kept)
	case kept.opensThread():
		t = a.threads.start(kept)
	default:
		a.conclude([]*Call{newCall(kept)})
		return
	}
	a.live.watch(t, kept)
	if t.overgrown() {
		a.conclude(t.shed(a.link(t), a.tolerance, a.now))
	}
}

// sweep judges the calls that are over.
func (a *Analyzer) sweep(now timeline.Instant) {
	var calls []*Call
	for _, t := range a.threads.close(now) {
		calls = append(calls, a.link(t)...)
	}
	if now != forever {
		a.now = max(a.now, now)
	}
	a.conclude(calls)
	a.limits.forget(now)
}

func (a *Analyzer) link(t *thread) []*Call {
	return t.link(a.tuning(t.attempts[0]).Tolerance, a.now)
}

func (a *Analyzer) conclude(calls []*Call) {
	a.prepare(calls)
	for _, call := range calls {
		a.judge.conclude(call)
		// An attempt must not keep a chain of all earlier throttles alive.
		call.First.During = nil
		for _, retry := range call.Retries {
			retry.Next.During = nil
		}
	}
}

// prepare gives calls the context that rules need.
func (a *Analyzer) prepare(calls []*Call) {
	for _, call := range calls {
		tuning := a.tuning(call.First)
		call.Thresholds, call.levels = tuning.Thresholds, tuning.Levels
		call.CaptureUntil, call.ClientUntil = a.now, a.limits.lastSent(call.First)
		call.Gaps = a.gaps.within(call)
		a.obeyed.observe(call)
	}
	for _, call := range calls {
		call.Obeyed = a.obeyed[call.First.callerAtHost()]
	}
	gatherHerds(calls)
}

func (a *Analyzer) tuning(attempt *Attempt) Tuning {
	if a.settings.Tune == nil {
		return Tuning{Thresholds: DefaultThresholds()}
	}
	return a.settings.Tune(attempt.site.host, attempt.path())
}

// Finish judges what is still open and returns the result. It is the last call.
func (a *Analyzer) Finish() *Result {
	a.sweep(forever)
	result := &Result{Summary: a.summary, Coverage: a.coverage.BlindSpots()}
	result.Findings, result.Summary.Hidden = a.judge.finish()
	result.Endpoints = a.endpoints.summaries()
	return result
}
