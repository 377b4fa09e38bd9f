// Package keywait bounds the encrypted traffic that is held until its keys
// turn up, in a growing key log or in a later block of the capture.
package keywait

import (
	"container/list"
	"time"

	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

const (
	maxPerConnection = 4 << 20
	maxTotal         = 8 << 20
	// patience is counted on the capture's clock. It is shorter than the time
	// for which the analysis keeps a call open.
	patience = 5 * time.Minute

	// What a connection and each held item cost beside the items' bytes.
	connectionCost, itemCost = 1024, 96
)

// A Connection has traffic, in items of type T, that needs keys.
type Connection[T any] interface {
	// KeysLogged reports whether the keys have come.
	KeysLogged() bool
	// Handle takes back a held item, and may hold it again.
	Handle(T)
}

// A Room is the queues that wait, longest waiting first. The zero value is
// ready for use.
type Room[T any] struct {
	queues list.List
	size   int
}

// A Queue holds the traffic of one connection.
type Queue[T any] struct {
	room       *Room[T]
	connection Connection[T]
	capture    *stream.Capture

	place  *list.Element
	items  []T
	size   int
	since  timeline.Instant
	gaveUp bool
}

// NewQueue returns an empty queue.
func (r *Room[T]) NewQueue(connection Connection[T], capture *stream.Capture) Queue[T] {
	return Queue[T]{room: r, connection: connection, capture: capture}
}

// Waiting reports whether the queue holds anything.
func (q *Queue[T]) Waiting() bool { return q.place != nil }

// MustHold reports whether the next item has to wait, for keys or for its turn.
func (q *Queue[T]) MustHold(needsKeys bool) bool {
	return q.Waiting() || needsKeys && !q.gaveUp && !q.connection.KeysLogged()
}

// Hold puts an item aside. Passing a bound makes this or an older queue give up.
func (q *Queue[T]) Hold(item T, size int, now timeline.Instant) {
	size += itemCost
	if !q.Waiting() {
		q.place, q.since = q.room.queues.PushBack(q), now
		q.capture.Hold(now)
		size += connectionCost
	}
	q.items = append(q.items, item)
	q.size += size
	q.room.size += size
	if q.size > maxPerConnection {
		q.GiveUp()
	}
	q.room.Expire(now)
}

// Retry hands back the held items if their keys have come.
func (q *Queue[T]) Retry() {
	if q.Waiting() && q.connection.KeysLogged() {
		q.replay()
	}
}

// GiveUp hands back the held items, and waits for keys no more.
func (q *Queue[T]) GiveUp() {
	if q.gaveUp = true; q.Waiting() {
		q.replay()
	}
}

// replay keeps the capture's horizon back until the items have been read.
func (q *Queue[T]) replay() {
	defer q.capture.Release(q.since)
	items := q.items
	q.room.queues.Remove(q.place)
	q.room.size -= q.size
	q.place, q.items, q.size = nil, nil, 0
	for _, item := range items {
		q.connection.Handle(item)
	}
}

// Expire makes the queues give up that have waited too long.
func (r *Room[T]) Expire(now timeline.Instant) {
	for r.queues.Len() > 0 {
		oldest := r.queues.Front().Value.(*Queue[T])
		if r.size <= maxTotal && now.Sub(oldest.since) <= patience {
			return
		}
		oldest.GiveUp()
	}
}

// Retry lets every queue look for its keys again.
func (r *Room[T]) Retry() { r.each((*Queue[T]).Retry) }

// Flush makes every queue give up.
func (r *Room[T]) Flush() { r.each((*Queue[T]).GiveUp) }

// each goes through a copy, since queues leave meanwhile.
func (r *Room[T]) each(visit func(*Queue[T])) {
	queues := make([]*Queue[T], 0, r.queues.Len())
	for place := r.queues.Front(); place != nil; place = place.Next() {
		queues = append(queues, place.Value.(*Queue[T]))
	}
	for _, q := range queues {
		visit(q)
	}
}
