// Package sniff works out a connection's protocol from its bytes, whatever the
// port, and passes them to that protocol's handler.
package sniff

import (
	"bytes"
	"slices"

	"retrylint/pcap/internal/http1"
	"retrylint/pcap/internal/http2"
	"retrylint/pcap/internal/stream"
	"retrylint/pcap/internal/tls"
	"retrylint/timeline"
)

const (
	// enough bytes tell every protocol: it is the length of HTTP/2's preface.
	enough = 24
	// maxDepth bounds tunnels and TLS within one another.
	maxDepth = 6
	// maxGreeting bounds what an HTTP/2 server may say before its client.
	maxGreeting = 4096
	// socksTurns is how often a SOCKS client may speak before its tunnel opens.
	socksTurns = 3
)

// A level is what the connections at one depth of nesting share.
type level struct {
	tls    *tls.Decoder
	inner  stream.Opener
	shared http1.Shared
}

// NewOpener returns the opener for TCP connections.
func NewOpener(decoder *tls.Decoder) stream.Opener {
	opener := func(conn *stream.Conn) stream.Handler {
		conn.Note(timeline.OverLimit, "tunnels nested too deeply", stream.Stamp{Time: conn.Now})
		return stream.Discard
	}
	for range maxDepth {
		l := &level{tls: decoder, inner: opener, shared: http1.Shared{Tunnel: opener, HTTP2: http2.Upgraded}}
		opener = func(conn *stream.Conn) stream.Handler { return &sniffer{search: &search{level: l, conn: conn}} }
	}
	return opener
}

// A sniffer stands before the handler of a connection.
type sniffer struct {
	// Exactly one of search and handler is set.
	search  *search
	handler stream.Handler
	// heard says which sides have had a call.
	heard [2]bool
	// midway says that the capture began after the connection did.
	midway bool
	// reversed says that the layer below mistook the server for the client.
	reversed bool
}

// A search is the state of a sniffer that does not know the protocol yet.
type search struct {
	*level
	conn *stream.Conn
	// prefix is bytes too few to tell by.
	prefix piece
	// greeting is the settings of an HTTP/2 server that spoke first.
	greeting piece
	// lost is the first gap, and skipped the first bytes that made no sense.
	lost, skipped stream.Stamp
	// lostFrom says which sides had a gap.
	lostFrom  [2]bool
	socksLeft int
	// awaitsReply says that the client made no sense, but the server may yet
	// answer it in HTTP.
	awaitsReply bool
}

type piece struct {
	from stream.Side
	data []byte
	at   stream.Stamp
}

func (s *sniffer) side(from stream.Side) stream.Side {
	if s.reversed {
		return from.Peer()
	}
	return from
}

func (s *sniffer) Data(from stream.Side, data []byte, at stream.Stamp) {
	s.heard[from] = true
	if s.handler != nil {
		s.handler.Data(s.side(from), data, at)
		return
	}
	if from == stream.Client && s.search.awaitsReply {
		return
	}
	latest := piece{from, data, at}
	if prefix := s.search.prefix; len(prefix.data) > 0 {
		s.search.prefix = piece{}
		startsAnew := s.isAdrift() && len(data) >= enough && http1.DetectRequest(data)
		if prefix.from == from && !startsAnew {
			latest = piece{from, append(prefix.data, data...), prefix.at}
		} else if s.passOver(prefix); s.handler != nil {
			return
		}
	}
	s.examine(latest)
}

func (s *sniffer) examine(p piece) {
	if p.from == stream.Client {
		rest, complete := skipProxyHeader(p.data)
		if !complete {
			s.search.prefix = piece{p.from, bytes.Clone(p.data), p.at}
			return
		}
		p.data = rest
	}
	switch {
	case s.recognise(p):
	case len(p.data) < enough:
		s.search.prefix = piece{p.from, bytes.Clone(p.data), p.at}
	default:
		s.passOver(p)
	}
}

// recognise starts the handler if the piece opens a protocol or a message.
func (s *sniffer) recognise(p piece) bool {
	search, sender := s.search, stream.Client
	mayBeClient := p.from == stream.Client || s.midway
	var open stream.Opener
	switch {
	case mayBeClient && http1.DetectRequest(p.data):
		open = s.openHTTP1
	case mayBeClient && len(p.data) >= enough && http2.Detect(p.data):
		open = http2.New
	case mayBeClient && len(p.data) >= enough && tls.Detect(p.data):
		open = func(conn *stream.Conn) stream.Handler { return search.tls.Open(conn, search.inner) }
	case (p.from == stream.Server || s.midway) && http1.DetectResponse(p.data):
		open, sender = s.openHTTP1, stream.Server
	default:
		return false
	}
	if s.reversed = p.from != sender; s.reversed {
		slices.Reverse(search.conn.Ends[:])
	}
	s.start(open(search.conn), p.at)
	s.handler.Data(sender, p.data, p.at)
	if search.greeting.data != nil {
		s.handler.Data(stream.Server, search.greeting.data, search.greeting.at)
	}
	return true
}

func (s *sniffer) openHTTP1(conn *stream.Conn) stream.Handler {
	if s.isAdrift() || s.search.awaitsReply {
		return http1.Join(conn, &s.search.shared)
	}
	return http1.New(conn, &s.search.shared)
}

// start ends the search, and tells the handler what it has missed.
func (s *sniffer) start(handler stream.Handler, at stream.Stamp) {
	search := s.search
	s.handler, s.search = handler, nil
	if s.midway && search.skipped.Packet != 0 {
		search.conn.NoteSince(timeline.Gap, "", search.skipped.Time, at)
	}
	for _, side := range []stream.Side{stream.Client, stream.Server} {
		if search.lostFrom[s.side(side)] {
			handler.Gap(side, 0, at)
		}
	}
}

func (s *sniffer) Gap(from stream.Side, n int, at stream.Stamp) {
	isJoin := n == 0 && !s.heard[from] && (s.midway || s.search != nil && !s.search.conn.Secure)
	s.heard[from] = true
	switch {
	case isJoin:
		s.midway = true
	case s.handler != nil:
		s.handler.Gap(s.side(from), n, at)
	default:
		if s.search.lost.Packet == 0 {
			s.search.lost = at
		}
		s.search.prefix, s.search.lostFrom[from] = piece{}, true
	}
}

func (s *sniffer) End(from stream.Side, how stream.Ending, at stream.Stamp) {
	if s.handler != nil {
		s.handler.End(s.side(from), how, at)
	}
}

func (s *sniffer) Flush(at stream.Stamp) {
	if s.handler == nil && len(s.search.prefix.data) > 0 {
		s.passOver(s.search.prefix)
	}
	if s.handler != nil {
		s.handler.Flush(at)
	} else {
		s.noteUnrecognised(at)
	}
}

func (s *sniffer) Buffered() int {
	if s.handler == nil {
		return max(cap(s.search.prefix.data)+cap(s.search.greeting.data)-stream.Allowance, 0)
	}
	return s.handler.Buffered()
}
