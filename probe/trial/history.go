package trial

import (
	"slices"
	"sync"
	"time"

	"retrylint/proxy"
)

// A History is what a plan did to a client.
type History struct {
	// RefusedAt is the time of the latest refusal, until a request is let through.
	RefusedAt time.Time
	// Lacking are the dialects whose requests went through only because they have
	// no such fault.
	Lacking []string
	// held counts the requests that were left unanswered.
	held int
}

// A historian keeps a History from any goroutine.
type historian struct {
	mu      sync.Mutex
	history History
}

func (h *historian) observe(passage proxy.Passage) {
	h.mu.Lock()
	defer h.mu.Unlock()
	history := &h.history
	if history.RefusedAt = (time.Time{}); passage.Decision.Refuses() {
		history.RefusedAt = passage.Asked.Now
	}
	if dialect := passage.Decision.Lacking; dialect != "" && !slices.Contains(history.Lacking, dialect) {
		history.Lacking = append(history.Lacking, dialect)
	}
	if passage.Held {
		history.held++
	}
}

func (h *historian) snapshot() History {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.history
}
