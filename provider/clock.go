package provider

import (
	"net/http"
	"slices"
	"time"

	"retrylint/timeline"
)

// dateGrain is how much later than its Date a response may have been made.
const dateGrain = time.Second

// A clock turns a hint that is given as a time into a wait.
type clock struct {
	header         timeline.Header
	sent, received timeline.Instant
	// delay is how long after the head the wait starts to run.
	delay time.Duration
	// assumed are the hints that were judged without the server's word on
	// what time it was.
	assumed []Hint
}

func clockOf(exchange *timeline.Exchange) clock {
	return clock{header: exchange.Response.Header, sent: exchange.Sent, received: max(exchange.Received, exchange.Sent)}
}

// startAt makes waits run from the end of a body.
func (c *clock) startAt(finished timeline.Instant) { c.delay = max(finished.Sub(c.received), 0) }

// until returns the hint to wait until a time on the server's clock.
func (c *clock) until(deadline time.Time, source HintSource, text string) Hint {
	hint := Hint{Source: source, Text: text}
	local := min(max(deadline.Sub(c.received.Time()), 0), longestWait)
	now, dated := c.serverTime()
	if !dated {
		hint.Stated, hint.Wait = local, max(local-c.delay, 0)
		c.assumed = append(c.assumed, hint)
		return hint
	}
	hint.Stated = min(max(deadline.Sub(now), 0), longestWait)
	hint.Wait = hint.Stated - dateGrain
	if hint.Skew = c.skew(now); hint.Skew == 0 {
		hint.Wait = min(hint.Wait, local)
	}
	hint.Wait = max(hint.Wait-c.delay, 0)
	return hint
}

func (c *clock) assumedFor(hint Hint) bool { return slices.Contains(c.assumed, hint) }

// serverTime is the response's Date, plus the time it spent in a cache.
func (c *clock) serverTime() (time.Time, bool) {
	date, err := http.ParseTime(c.header.Get("date"))
	age, _ := parseWait(c.header.Get("age"), time.Second)
	return date.Add(age), err == nil
}

// skew is 0 when the server's time fits between the request and the response.
// Servers refresh Date once a second, so it may be a second grain behind.
func (c *clock) skew(server time.Time) time.Duration {
	earliest, latest := c.sent.Time().Add(-2*dateGrain), c.received.Time().Add(dateGrain)
	if !server.Before(earliest) && !server.After(latest) {
		return 0
	}
	return server.Add(dateGrain / 2).Sub(c.received.Time()).Round(time.Second)
}
