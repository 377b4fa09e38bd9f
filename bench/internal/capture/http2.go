package capture

import (
	"bytes"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"

	"retrylint/bench/internal/workload"
)

// H2C is a pcap of HTTP/2 without TLS, with 50 workers on each connection.
func H2C(file, _ io.Writer) Recording {
	p := newPcap(file, openHTTP2)
	p.workersPerSession = 50
	return p
}

type http2Session struct {
	*tcpConn
	frames, block bytes.Buffer
	framer        *http2.Framer
	encoders      [2]*hpack.Encoder
	nextStream    uint32
	streams       map[int]uint32 // By worker.
}

func openHTTP2(w *wire, number int) session {
	s := &http2Session{tcpConn: w.dial(number, 80), nextStream: 1, streams: map[int]uint32{}}
	s.framer = http2.NewFramer(&s.frames, nil)
	s.frames.WriteString(http2.ClientPreface)
	for _, from := range []side{client, server} {
		s.encoders[from] = hpack.NewEncoder(&s.block)
		w.check(s.framer.WriteSettings())
		w.check(s.framer.WriteWindowUpdate(0, 1<<30))
		s.sendFrames(from)
	}
	for _, from := range []side{client, server} {
		w.check(s.framer.WriteSettingsAck())
		s.sendFrames(from)
	}
	return s
}

func (s *http2Session) request(e *workload.Exchange) {
	s.streams[e.Worker] = s.nextStream
	s.nextStream += 2
	s.encode(client, ":method", e.Method)
	s.encode(client, ":scheme", "http")
	s.encode(client, ":authority", workload.Host)
	s.encode(client, ":path", e.Target)
	s.sendMessage(client, s.streams[e.Worker], e.Request)
}

func (s *http2Session) respond(e *workload.Exchange) {
	s.encode(server, ":status", strconv.Itoa(e.Status))
	s.sendMessage(server, s.streams[e.Worker], e.Response)
}

func (s *http2Session) encode(from side, name, value string) {
	s.wire.check(s.encoders[from].WriteField(hpack.HeaderField{Name: strings.ToLower(name), Value: value}))
}

func (s *http2Session) sendMessage(from side, stream uint32, message workload.Message) {
	const frameSize = 16 << 10
	for _, field := range message.Header {
		s.encode(from, field.Name, field.Value)
	}
	left := len(message.Body)
	s.wire.check(s.framer.WriteHeaders(http2.HeadersFrameParam{
		StreamID: stream, BlockFragment: s.block.Bytes(), EndHeaders: true, EndStream: left == 0,
	}))
	s.block.Reset()
	for data := range slices.Chunk(message.Body, frameSize) {
		left -= len(data)
		s.wire.check(s.framer.WriteData(stream, left == 0, data))
	}
	s.sendFrames(from)
}

func (s *http2Session) sendFrames(from side) {
	s.send(from, s.frames.Bytes())
	s.frames.Reset()
}
