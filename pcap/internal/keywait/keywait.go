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

// A Waiter is a connection that holds traffic.
type Waiter interface {
	// Retry reads the held traffic if the keys have come.
	Retry()
	// GiveUp reads the held traffic with whatever keys there are.
	GiveUp()
}

// A Seat is a waiter's place in a Room.
type Seat struct {
	waiter  Waiter
	capture *stream.Capture
	place   *list.Element
	held    int
	since   timeline.Instant
}

// NewSeat returns a seat that is not taken.
func NewSeat(waiter Waiter, capture *stream.Capture) Seat {
	return Seat{waiter: waiter, capture: capture}
}

// Waiting reports whether the seat is taken.
func (s *Seat) Waiting() bool { return s.place != nil }

// A Room is the waiting connections, longest waiting first. The zero value is
// ready for use.
type Room struct {
	seats list.List
	held  int
}

// Hold counts an item that the waiter has put aside. Passing a bound makes
// this or an older waiter give up.
func (r *Room) Hold(seat *Seat, size int, now timeline.Instant) {
	size += itemCost
	if !seat.Waiting() {
		seat.place, seat.since = r.seats.PushBack(seat), now
		seat.capture.Hold(now)
		size += connectionCost
	}
	seat.held += size
	r.held += size
	if seat.held > maxPerConnection {
		seat.waiter.GiveUp()
	}
	r.Expire(now)
}

// Leave frees a seat and calls replay, which may take it again. The capture's
// horizon stays back until the held traffic has been read.
func (r *Room) Leave(seat *Seat, replay func()) {
	if seat.Waiting() {
		defer seat.capture.Release(seat.since)
		r.seats.Remove(seat.place)
		r.held -= seat.held
		seat.place, seat.held = nil, 0
		replay()
	}
}

// Expire gives up on those that have waited too long.
func (r *Room) Expire(now timeline.Instant) {
	for r.seats.Len() > 0 {
		oldest := r.seats.Front().Value.(*Seat)
		if r.held <= maxTotal && now.Sub(oldest.since) <= patience {
			return
		}
		oldest.waiter.GiveUp()
	}
}

// Retry lets every waiter look for its keys again.
func (r *Room) Retry() {
	for _, waiter := range r.waiters() {
		waiter.Retry()
	}
}

// Flush makes every waiter give up.
func (r *Room) Flush() {
	for _, waiter := range r.waiters() {
		waiter.GiveUp()
	}
}

// waiters returns a copy, since waiters leave while it is gone through.
func (r *Room) waiters() []Waiter {
	waiters := make([]Waiter, 0, r.seats.Len())
	for place := r.seats.Front(); place != nil; place = place.Next() {
		waiters = append(waiters, place.Value.(*Seat).waiter)
	}
	return waiters
}
