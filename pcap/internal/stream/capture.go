package stream

import (
	"cmp"
	"net/netip"
	"slices"
	"time"

	"retrylint/pcap/internal/link"
	"retrylint/timeline"
)

const (
	// Jitter is how far packets may be out of order in time before that counts
	// as a step of the clock.
	Jitter = 50 * time.Millisecond
	// holdGrain rounds held instants down, so that neighbours share a count.
	holdGrain = timeline.Instant(time.Millisecond)
	// maxAddressTexts bounds the cache of clients' addresses.
	maxAddressTexts = 4096
)

// A Capture is what all connections of one input share.
type Capture struct {
	File   string
	Policy timeline.BodyPolicy
	Sink   timeline.Sink
	// Headers is scratch space: build and finish a header within one call.
	Headers timeline.HeaderBuilder
	// Now is how far the capture's clock has come.
	Now timeline.Instant

	// holds is sorted by time. Released ones stay until they reach the front or
	// outnumber the rest, which keeps a release cheap.
	holds    []hold
	released int

	addressTexts  map[[16]byte]string
	latestAddress [16]byte
	latestText    string
	serverNames   map[netip.AddrPort]serverName
	// watches is in order of starting.
	watches []*Watch
	// lost counts, for each host, the exchanges that dropped packets took.
	lost map[string]int
}

type hold struct {
	at    timeline.Instant
	count int
}

// Hold keeps the horizon at or before an instant until Release is called with
// the same one. A layer that sets bytes aside for later holds their time.
func (c *Capture) Hold(at timeline.Instant) {
	i, found := c.findHold(at)
	if !found {
		c.holds = slices.Insert(c.holds, i, hold{at: at - at%holdGrain})
	} else if c.holds[i].count == 0 {
		c.released--
	}
	c.holds[i].count++
}

// Release undoes one Hold.
func (c *Capture) Release(at timeline.Instant) {
	i, found := c.findHold(at)
	if !found || c.holds[i].count == 0 {
		return
	}
	if c.holds[i].count--; c.holds[i].count > 0 {
		return
	}
	if c.released++; 2*c.released > len(c.holds) {
		c.holds, c.released = slices.DeleteFunc(c.holds, func(h hold) bool { return h.count == 0 }), 0
	}
	for len(c.holds) > 0 && c.holds[0].count == 0 {
		c.holds = c.holds[1:]
		c.released--
	}
}

func (c *Capture) findHold(at timeline.Instant) (index int, found bool) {
	return slices.BinarySearchFunc(c.holds, at-at%holdGrain, func(h hold, at timeline.Instant) int { return cmp.Compare(h.at, at) })
}

// Horizon returns an instant before which no request still to be delivered
// was sent, or zero if there is none.
func (c *Capture) Horizon() timeline.Instant {
	horizon := max(c.Now.Add(-Jitter), 0)
	if len(c.holds) > 0 {
		return min(horizon, c.holds[0].at)
	}
	return horizon
}

func (c *Capture) addressText(end *link.Endpoint) string {
	if end.IP == c.latestAddress && c.latestText != "" {
		return c.latestText
	}
	text, known := c.addressTexts[end.IP]
	if !known {
		if c.addressTexts == nil || len(c.addressTexts) == maxAddressTexts {
			c.addressTexts = map[[16]byte]string{}
		}
		text = end.AddrPort().Addr().String()
		c.addressTexts[end.IP] = text
	}
	c.latestAddress, c.latestText = end.IP, text
	return text
}
