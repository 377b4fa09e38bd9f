package trial

import (
	"sync"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/provider"
	"retrylint/proxy"
	"retrylint/proxy/fault"
	"retrylint/proxy/mockapi"
	"retrylint/timeline"
)

// A History is what a plan did to a client. It describes and never judges:
// which requests were retries is for the analysis to say.
type History struct {
	Refusals int
	// SpentWindows counts the successes that announced an empty window.
	SpentWindows int
	// WindowsAwaited counts the requests that were let through after one.
	WindowsAwaited int
	// identical follows the request that was refused first, and samePath all
	// requests with its method and path.
	identical, samePath RefusalRun

	// LastSetback is the time of the latest refusal or empty window, and
	// LastWait the wait that it asked for.
	LastSetback time.Time
	LastWait    time.Duration
	// RecoveredAt is when a request was first let through since, if one was.
	RecoveredAt time.Time

	// SawBatch and SawQuotaAPI say that those scenarios apply to the client. An
	// unknown API may have no quota error, so its clients need not know one.
	SawBatch, SawQuotaAPI bool
}

// Recovered reports whether a request has been let through since the latest setback.
func (h *History) Recovered() bool { return !h.RecoveredAt.IsZero() }

// First is about the call that was refused first. Identical requests tell it
// from concurrent calls, unless it changes with each attempt.
func (h *History) First() RefusalRun {
	if h.identical.Requests > 1 {
		return h.identical
	}
	return h.samePath
}

// A RefusalRun is a series of like requests, from a refusal until one was let through.
type RefusalRun struct {
	Requests int
	// Lasted is the time from the first refusal to the last request.
	Lasted time.Duration
	Passed bool

	like  likeness
	start time.Time
}

// A likeness is what the requests of a RefusalRun have in common.
type likeness struct {
	method string
	digest uint64
}

// A recordingPlan is a plan that keeps the history of another.
type recordingPlan struct {
	plan fault.Plan

	mu      sync.Mutex
	history History
}

func (w *recordingPlan) Decide(r fault.Request) fault.Decision {
	decision := w.plan.Decide(r)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.history.add(r, decision)
	return decision
}

func (w *recordingPlan) snapshot() History {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.history
}

func (h *History) add(r fault.Request, decision fault.Decision) {
	h.SawBatch = h.SawBatch || provider.IsBatch(r.Request)
	h.SawQuotaAPI = h.SawQuotaAPI || r.Responder.Has(r.Request, mockapi.Refusal{Kind: mockapi.OutOfQuota}) && !r.Responder.IsGeneric()
	key := attempt.Options{}.KeyOf(r.Request, timeline.At(r.Now))
	h.samePath.add(likeness{r.Method, key.Resource}, r.Now, decision)
	h.identical.add(likeness{r.Method, key.Request}, r.Now, decision)

	refused := decision.Reply != nil
	if refused {
		h.Refusals++
	} else if h.WindowsAwaited < h.SpentWindows {
		h.WindowsAwaited++
	}
	if decision.Spent {
		h.SpentWindows++
	}
	if refused || decision.Spent {
		h.LastSetback, h.LastWait, h.RecoveredAt = r.Now, decision.Wait, time.Time{}
	} else if !h.Recovered() {
		h.RecoveredAt = r.Now
	}
}

func (o *RefusalRun) add(like likeness, now time.Time, decision fault.Decision) {
	if o.Requests == 0 && decision.Reply != nil {
		o.like, o.start = like, now.Add(proxy.Latency)
	}
	if like == o.like && !o.Passed {
		o.Requests++
		o.Lasted, o.Passed = max(now.Sub(o.start), 0), decision.Reply == nil
	}
}
