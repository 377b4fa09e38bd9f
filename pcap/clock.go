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
	// behind counts the run of packets in the past.
	behind int
}

// observe takes a packet. If the clock stepped back to it, observe returns the
// time that it stepped from. The packets that follow, as far as they have been
// read, let it say so before anything after the step is delivered.
func (c *clock) observe(f *frame, upcoming []frame) (steppedFrom timeline.Instant) {
	previous := c.previous
	c.previous = f.time
	if !c.isBehind(f) {
		c.now, c.behind = max(c.now, min(previous, f.time)), 0
		return 0
	}
	c.behind++
	run := c.behind
	for i := 0; i < len(upcoming) && run < stepEvidence && upcoming[i].source == f.source && c.isBehind(&upcoming[i]); i++ {
		run++
	}
	if run < stepEvidence {
		return 0
	}
	steppedFrom, c.now, c.behind = c.now, f.time, 0
	return steppedFrom
}

func (c *clock) isBehind(f *frame) bool { return f.time != 0 && c.now.Sub(f.time) > stream.Jitter }
