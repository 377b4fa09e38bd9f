package keywait

import (
	"testing"
	"time"

	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

const start = timeline.Instant(time.Hour)

type connection struct {
	keysLogged bool
	handled    string
}

func (c *connection) KeysLogged() bool   { return c.keysLogged }
func (c *connection) Handle(item string) { c.handled += item }

func TestItemsComeBackInOrderWithTheKeys(t *testing.T) {
	room, c := &Room[string]{}, &connection{}
	q := room.NewQueue(c, &stream.Capture{})
	q.Hold("a", 1, start)
	q.Hold("b", 1, start)
	if room.Retry(); c.handled != "" || !q.MustHold(false) {
		t.Errorf("without keys, %q came back", c.handled)
	}
	c.keysLogged = true
	if room.Retry(); c.handled != "ab" || q.MustHold(true) {
		t.Errorf("with keys, %q came back", c.handled)
	}
}

func TestBounds(t *testing.T) {
	room, capture := &Room[string]{}, &stream.Capture{Now: start.Add(time.Hour)}
	enter := func(size int) *Queue[string] {
		q := room.NewQueue(&connection{}, capture)
		q.Hold("", size, start)
		return &q
	}
	if enter(maxPerConnection).Waiting() {
		t.Error("a connection holds more than its share")
	}
	first, second, third := enter(maxTotal/3), enter(maxTotal/3), enter(maxTotal/3)
	if first.Waiting() || !second.Waiting() || !third.Waiting() || capture.Horizon() != start {
		t.Error("a full room must lose only its oldest waiter")
	}
	room.Expire(start.Add(patience + 1))
	if third.Waiting() || room.size != 0 || capture.Horizon() == start {
		t.Error("overdue keys are still awaited")
	}
}
