package http3

import (
	"bytes"
	"errors"

	"retrylint/pcap/internal/multiplex"
	"retrylint/pcap/internal/qpack"
	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

const (
	// maxQueued bounds what waits behind a connection's blocked messages.
	maxQueued = 4 << 20
	eventCost = 64

	malformed          = "malformed HTTP/3"
	dependsOnLostBytes = "HTTP/3 headers depend on the lost bytes"
)

// An event is something that happened on a stream, in a form that can wait.
type event struct {
	kind    eventKind
	data    []byte
	lost    int
	outcome timeline.Outcome
	at      stream.Stamp
}

type eventKind uint8

const (
	dataEvent eventKind = iota
	gapEvent
	endEvent
	resetEvent
)

// A request is the two halves of a request stream.
type request struct {
	connection *Connection
	id         uint64
	messages   [2]message
	// begun says that the request's head was read.
	begun bool
	// cancelled says that the client reset its half.
	cancelled bool
}

// A message reads one half. It is blocked while its latest field section
// awaits table entries or, being a response, the head of its request.
type message struct {
	*request
	from    stream.Side
	frames  framer
	section []byte
	// sectionAt is when the section began, from a client, or else ended.
	sectionAt stream.Stamp
	// held is when a request began that has not been read yet, or zero.
	held timeline.Instant

	queue                []event
	blocked, dead, ended bool
}

func newRequest(c *Connection, id uint64) *request {
	r := &request{connection: c, id: id}
	r.messages = [2]message{{request: r, from: stream.Client}, {request: r, from: stream.Server}}
	return r
}

// resume reads what has become readable, and forgets a stream that is over.
func (r *request) resume() {
	client, server := &r.messages[stream.Client], &r.messages[stream.Server]
	client.retry()
	server.retry()
	if client.blocked || server.blocked {
		r.connection.blocked[r.id] = r
		return
	}
	delete(r.connection.blocked, r.id)
	if client.ended && server.ended {
		delete(r.connection.requests, r.id)
	}
}

// abandon stops waiting for what blocks the request.
func (r *request) abandon(at stream.Stamp) {
	for side := range r.messages {
		switch m := &r.messages[side]; {
		case !m.blocked:
		case m.from == stream.Server && !r.begun:
			m.giveUp(timeline.OrphanResponse, "", at)
		default:
			m.giveUp(timeline.Gap, dependsOnLostBytes, at)
		}
	}
	r.resume()
}

func (m *message) handle(e event) {
	streams := m.connection.streams
	switch {
	case m.blocked:
		e.data = bytes.Clone(e.data)
		m.queue = append(m.queue, e)
		m.connection.queued += len(e.data) + eventCost
	case m.dead:
		m.ended = m.ended || e.kind == endEvent || e.kind == resetEvent
	case e.kind == dataEvent:
		m.read(e.data, e.at)
	case e.kind == gapEvent:
		m.lose(e.lost, e.at)
	case e.kind == endEvent:
		m.end()
		streams.End(m.from, m.id, e.at)
	case e.kind == resetEvent:
		m.end()
		if m.cancelled = m.cancelled || m.from == stream.Client; m.cancelled && e.outcome == timeline.Dropped {
			e.outcome = timeline.Cancelled
		}
		streams.Cut(m.from, m.id, e.outcome, e.at)
	}
}

func (m *message) end() {
	m.ended = true
	m.releaseHorizon()
}

func (m *message) read(data []byte, at stream.Stamp) {
	if m.from == stream.Client && !m.begun && m.held == 0 {
		m.held, m.sectionAt = at.Time, at
		m.connection.conn.Hold(m.held)
	}
	for len(data) > 0 && !m.blocked && !m.dead {
		piece, rest, last := m.frames.next(data)
		data = rest
		switch {
		case m.frames.kind == dataFrame && len(piece) > 0:
			m.connection.streams.Data(m.from, m.id, piece, at)
		case m.frames.kind == headersFrame:
			m.readSection(piece, last, at)
		}
	}
	if m.blocked && len(data) > 0 {
		m.handle(event{kind: dataEvent, data: data, at: at})
	}
}

func (m *message) readSection(piece []byte, last bool, at stream.Stamp) {
	if m.from == stream.Server {
		m.sectionAt = at
	}
	if m.section = append(m.section, piece...); len(m.section) > multiplex.MaxHead {
		m.giveUp(timeline.OverLimit, multiplex.HeadTooLarge, at)
	} else if last {
		m.decodeSection()
	}
}

func (m *message) decodeSection() {
	c := m.connection
	if m.blocked = m.from == stream.Server && !m.begun; m.blocked {
		return
	}
	c.head.Start(&c.conn.Headers)
	defer c.conn.Headers.Reset()
	switch err := c.tables[m.from].Decode(m.section, c.head.Add); {
	case errors.Is(err, qpack.ErrBlocked):
		m.blocked = true
	case err != nil:
		m.giveUp(timeline.Undecoded, malformed, m.sectionAt)
	case c.head.TooLarge():
		m.giveUp(timeline.OverLimit, multiplex.HeadTooLarge, m.sectionAt)
	default:
		c.streams.Head(m.from, m.id, &c.head, m.sectionAt)
		if m.messages[stream.Server].dead {
			c.streams.Cut(stream.Server, m.id, timeline.Lost, m.sectionAt)
		}
		m.section, m.begun = nil, true
		m.releaseHorizon()
	}
}

func (m *message) retry() {
	if m.blocked {
		if m.decodeSection(); !m.blocked {
			m.replay()
		}
	}
}

func (m *message) replay() {
	queue := m.queue
	m.queue = nil
	for _, e := range queue {
		m.connection.queued -= len(e.data) + eventCost
		m.handle(e)
	}
}

// lose survives a gap inside a DATA frame; any other hides where frames begin.
func (m *message) lose(n int, at stream.Stamp) {
	switch f := &m.frames; {
	case f.stage == inPayload && f.kind == dataFrame && uint64(n) <= f.remaining:
		f.advance(uint64(n))
		m.connection.streams.Lose(m.from, m.id, n, at)
	case m.begun && !m.connection.streams.Wants(m.from, m.id):
		m.giveUp(timeline.BodyGap, "", at)
	default:
		m.giveUp(timeline.Gap, "", at)
	}
}

func (m *message) giveUp(kind timeline.NoteKind, detail string, at stream.Stamp) {
	m.connection.conn.Note(kind, detail, at)
	if kind == timeline.Gap && m.from == stream.Client && !m.begun {
		m.connection.conn.LoseRequests(1)
	} else if kind == timeline.Gap {
		m.connection.conn.LoseRequests(0)
	}
	m.connection.streams.Cut(m.from, m.id, timeline.Lost, at)
	m.dead, m.blocked, m.section = true, false, nil
	m.releaseHorizon()
	m.replay()
}

func (m *message) releaseHorizon() {
	if m.held != 0 {
		m.connection.conn.Release(m.held)
		m.held = 0
	}
}
