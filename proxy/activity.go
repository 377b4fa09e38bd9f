package proxy

import (
	"sync"
	"time"

	"retrylint/timeline"
)

// acceptDelay is how much later than its client we may learn of a connection.
const acceptDelay = 25 * time.Millisecond

// activity knows when each TLS client had a request under way.
type activity struct {
	mu      sync.Mutex
	clients map[tlsClient]requests
}

type requests struct {
	underWay  int
	lastEnded timeline.Instant
}

// change counts a request that begins (1) or ends (-1).
func (a *activity) change(client tlsClient, by int, now timeline.Instant) {
	a.mu.Lock()
	defer a.mu.Unlock()
	setBounded(&a.clients, client, requests{a.clients[client].underWay + by, now})
}

func (a *activity) busySince(client tlsClient, since timeline.Instant) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	known := a.clients[client]
	return known.underWay > 0 || known.lastEnded > since.Add(-acceptDelay)
}
