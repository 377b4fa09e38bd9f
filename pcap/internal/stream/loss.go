package stream

import (
	"maps"
	"slices"

	"retrylint/timeline"
)

// maxLossHosts bounds the hosts whose losses are counted apart.
const maxLossHosts = 1024

// LoseRequests counts requests that dropped packets took. From then on, a
// request of this connection whose response goes unseen counts as well.
func (c *Conn) LoseRequests(count int) {
	c.lossy = true
	if count > 0 {
		c.countLost(c.host(), count)
	}
}

// RequestsIn estimates how many requests lay in unread bytes of the client's,
// from the bytes that were read. It is at least 1.
func (c *Conn) RequestsIn(unread, read int64) int {
	if read == 0 {
		return 1
	}
	return max(int(float64(unread)*float64(c.requests)/float64(read)+0.5), 1)
}

func (c *Capture) countLost(host string, count int) {
	if c.lost == nil {
		c.lost = map[string]int{}
	}
	if len(c.lost) >= maxLossHosts && c.lost[host] == 0 {
		host = ""
	}
	c.lost[host] += count
}

// NoteLosses says how many exchanges each host lost to dropped packets.
func (c *Capture) NoteLosses() {
	for _, host := range slices.Sorted(maps.Keys(c.lost)) {
		c.Sink.Note(timeline.Note{Kind: timeline.LostExchanges, Count: c.lost[host], Host: host, Origin: timeline.Origin{File: c.File}})
	}
}
