package pcap

import (
	"time"

	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

const (
	// stepEvidence is how many packets in a row must lie in the past to show that
	// the clock went back, rather than that they were written late.
	stepEvidence = 3
	// interfaceSkew is how far one interface's packets may lag behind another's,
	// since a capture of several writes each one's buffer in turn.
	interfaceSkew = 2 * time.Second
)

// A clock follows the timestamps of one interface.
type clock struct {
	// now is the latest time that two packets in a row have reached, so that
	// one packet out of place does not move it.
	now      timeline.Instant
	previous timeline.Instant
	// behind counts the run of packets in the past, which firstBehind began.
	behind      int
	firstBehind stream.Stamp
}

// observe takes a packet's time. If that proves a step, it returns the time
// that the clock stepped back from, to firstBehind.
func (c *clock) observe(at stream.Stamp) (steppedFrom timeline.Instant) {
	previous := c.previous
	c.previous = at.Time
	if c.now.Sub(at.Time) <= stream.Jitter {
		c.now, c.behind = max(c.now, min(previous, at.Time)), 0
		return 0
	}
	if c.behind++; c.behind == 1 {
		c.firstBehind = at
	}
	if c.behind < stepEvidence {
		return 0
	}
	steppedFrom, c.now, c.behind = c.now, at.Time, 0
	return steppedFrom
}
