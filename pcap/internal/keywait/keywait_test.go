package keywait

import (
	"testing"
	"time"

	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

const start = timeline.Instant(time.Hour)

type waiter struct {
	room *Room
	seat Seat
}

func (*waiter) Retry()    {}
func (w *waiter) GiveUp() { w.room.Leave(&w.seat, func() {}) }

func TestBounds(t *testing.T) {
	room, capture := &Room{}, &stream.Capture{Now: start.Add(time.Hour)}
	enter := func(size int) *Seat {
		w := &waiter{room: room}
		w.seat = NewSeat(w, capture)
		room.Hold(&w.seat, size, start)
		return &w.seat
	}
	if enter(maxPerConnection).Waiting() {
		t.Error("a connection holds more than its share")
	}
	first, second, third := enter(maxTotal/3), enter(maxTotal/3), enter(maxTotal/3)
	if first.Waiting() || !second.Waiting() || !third.Waiting() || capture.Horizon() != start {
		t.Error("a full room must lose only its oldest waiter")
	}
	room.Expire(start.Add(patience + 1))
	if third.Waiting() || room.held != 0 || capture.Horizon() == start {
		t.Error("overdue keys are still awaited")
	}
}
