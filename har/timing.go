package har

import (
	"bytes"
	"cmp"
	"math"
	"time"

	"retrylint/har/internal/jsonscan"
	"retrylint/timeline"
)

const (
	// unknown is a duration that is absent, null or negative.
	unknown time.Duration = -1
	// maxDuration rejects the timestamps that some exporters leave in a phase.
	maxDuration = 30 * 24 * time.Hour
)

// A timing is an entry's times as its exporter wrote them.
type timing struct {
	start timeline.Instant
	total time.Duration

	blocked, dns, connect, ssl, send, wait, receive time.Duration

	// shape is the exporter that the entry's own fields suggest.
	shape exporter

	isSocket    bool
	lastMessage timeline.Instant
}

var noTiming = timing{
	total: unknown, blocked: unknown, dns: unknown, connect: unknown, ssl: unknown,
	send: unknown, wait: unknown, receive: unknown,
}

func (t *timing) readPhases(json *jsonscan.Scanner) {
	var listsSetup, listsTLS bool
	for key := range json.Members() {
		unit := time.Millisecond
		// BrowserMob's objects, when dumped raw, count in nanoseconds.
		key, inNanos := bytes.CutSuffix(key, []byte("Nanos"))
		if inNanos {
			unit = time.Nanosecond
		}
		switch string(key) {
		case "blocked":
			t.blocked, listsSetup = readDuration(json, unit), true
		case "dns":
			t.dns, listsSetup = readDuration(json, unit), true
		case "connect":
			t.connect = readDuration(json, unit)
		case "ssl":
			t.ssl, listsTLS = readDuration(json, unit), true
		case "send":
			t.send = readDuration(json, unit)
		case "wait":
			t.wait = readDuration(json, unit)
		case "receive":
			t.receive = readDuration(json, unit)
		case "_blocked_queueing":
			t.shape = chrome
			json.Skip()
		default:
			json.Skip()
		}
	}
	if listsTLS && !listsSetup {
		t.shape = mitmproxy
	}
}

func readDuration(json *jsonscan.Scanner, unit time.Duration) time.Duration {
	count, ok := json.Number()
	if nanos := count * float64(unit); ok && nanos >= 0 && nanos <= float64(maxDuration) {
		return time.Duration(math.Round(nanos))
	}
	return unknown
}

// apply sets the times of an exchange whose outcome is known.
func (t *timing) apply(e *timeline.Exchange, by exporter) {
	if t.start == 0 {
		return
	}
	if by = cmp.Or(by, t.shape); by == standard && t.shape == chrome {
		by = chrome // A tool that rewrites a HAR may put its own name on it.
	}
	e.Issued, e.Sent = t.start, t.start.Add(t.setup(by))
	end := e.Sent.Add(sum(t.send, t.wait, t.receive))
	if t.wait <= 0 && t.receive <= 0 && by != mitmproxy {
		// The phases say nothing of the response, so the total has to.
		end = max(end, t.start.Add(t.total))
	}
	if e.Response.Status != 0 {
		e.Received, e.Finished = end.Add(-sum(t.receive)), end
		if e.Response.Body.End != timeline.NotWatched {
			t.applyToStream(e, by)
		}
		return
	}
	if by != retrylint && sum(t.send, t.wait) == 0 {
		// Chrome books the whole life of an unanswered request as blocked.
		e.Sent = e.Sent.Add(-min(sum(t.blocked), t.setup(by)))
	}
	if e.Outcome == timeline.Dropped || e.Outcome == timeline.Refused || e.Outcome == timeline.Cancelled && end > e.Sent {
		e.Received, e.Finished = end, end
	}
}

// applyToStream allows for exporters that do not wait for a stream's end.
func (t *timing) applyToStream(e *timeline.Exchange, by exporter) {
	e.Finished = max(e.Finished, t.lastMessage)
	if t.receive == unknown && (t.wait != unknown || t.total <= 0) || t.isSocket && (by == firefox || by == mitmproxy) {
		e.Response.Body.End = timeline.EndUnrecorded
	}
}

// setup returns how long after the start the request left.
func (t *timing) setup(by exporter) time.Duration {
	switch by {
	case mitmproxy:
		return 0
	case firefox:
		return sum(t.blocked, t.dns, t.connect, t.ssl)
	case chrome:
		// A connect shorter than the lookup cannot hold it.
		if t.connect >= t.dns {
			return sum(t.blocked, t.connect)
		}
	case unnamed, standard, retrylint:
	}
	return sum(t.blocked, t.dns, t.connect)
}

// sum adds the phases that are known.
func sum(phases ...time.Duration) (total time.Duration) {
	for _, phase := range phases {
		total += max(phase, 0)
	}
	return total
}
