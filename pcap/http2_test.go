package pcap_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"
)

// An h2Peer sends frames, each in a packet of its own.
type h2Peer struct {
	*peer
	*http2.Framer
	block   bytes.Buffer
	encoder *hpack.Encoder
}

func (p *h2Peer) Write(frame []byte) (int, error) {
	p.send(string(frame))
	return len(frame), nil
}

func speakHTTP2(p *peer) *h2Peer {
	h := &h2Peer{peer: p}
	h.Framer, h.encoder = http2.NewFramer(h, nil), hpack.NewEncoder(&h.block)
	_ = h.WriteSettings()
	return h
}

func (p *h2Peer) fields(namesAndValues ...string) []byte {
	p.block.Reset()
	for i := 0; i < len(namesAndValues); i += 2 {
		_ = p.encoder.WriteField(hpack.HeaderField{Name: namesAndValues[i], Value: namesAndValues[i+1]})
	}
	return p.block.Bytes()
}

func (p *h2Peer) head(id uint32, end bool, namesAndValues ...string) {
	_ = p.WriteHeaders(http2.HeadersFrameParam{StreamID: id, BlockFragment: p.fields(namesAndValues...), EndStream: end, EndHeaders: true})
}

func requestFields(method, path string, more ...string) []string {
	return append([]string{":method", method, ":scheme", "http", ":authority", "API.test:80", ":path", path}, more...)
}

func (p *h2Peer) get(id uint32, path string)  { p.head(id, true, requestFields("GET", path)...) }
func (p *h2Peer) post(id uint32, path string) { p.head(id, false, requestFields("POST", path)...) }
func (p *h2Peer) status(id uint32, status int, end bool) {
	p.head(id, end, ":status", fmt.Sprint(status))
}

func overHTTP2(play func(w *wire, client, server *h2Peer)) func(*wire, *peer, *peer) {
	return func(w *wire, client, server *peer) {
		client.send(http2.ClientPreface)
		play(w, speakHTTP2(client), speakHTTP2(server))
	}
}

func TestHTTP2Framing(t *testing.T) {
	checkConversations(t, []conversation{
		{"the table shrinks and grows before one block", overHTTP2(func(_ *wire, client, server *h2Peer) {
			client.get(1, "/a")
			server.status(1, 200, true)
			client.encoder.SetMaxDynamicTableSize(1000)
			client.encoder.SetMaxDynamicTableSize(4096)
			client.get(3, "/a")
			server.status(3, 429, true)
		}), "GET /a 200, GET /a 429"},
		{"interleaved and padded", overHTTP2(func(_ *wire, c, s *h2Peer) {
			c.post(1, "/a")
			c.get(3, "/b")
			_ = c.WriteDataPadded(1, true, []byte("in"), make([]byte, 9))
			s.status(3, 503, false)
			s.status(1, 103, false)
			s.status(1, 429, false)
			_ = s.WriteData(3, true, []byte("three"))
			_ = s.WriteData(1, true, []byte("one"))
		}), "POST /a(in) 429(one), GET /b 503(three)"},
		{"continuation, priority and padding", overHTTP2(func(_ *wire, c, s *h2Peer) {
			block := c.fields(requestFields("GET", "/a")...)
			_ = c.WriteHeaders(http2.HeadersFrameParam{
				StreamID: 1, BlockFragment: block[:5], EndStream: true, PadLength: 3, Priority: http2.PriorityParam{Weight: 9},
			})
			_ = c.WriteContinuation(1, true, block[5:])
			s.status(1, 200, true)
		}), "GET /a 200"},
		{"a push changes only the table", overHTTP2(func(_ *wire, c, s *h2Peer) {
			c.get(1, "/a")
			_ = s.WritePushPromise(http2.PushPromiseParam{StreamID: 1, PromiseID: 2, BlockFragment: s.fields(requestFields("GET", "/pushed")...), EndHeaders: true})
			s.status(2, 429, true)
			s.status(1, 429, true)
		}), "GET /a 429"},
		{"an answer before the request's body", overHTTP2(func(_ *wire, c, s *h2Peer) {
			c.post(1, "/a")
			s.status(1, 429, true)
			_ = c.WriteData(1, true, []byte("late"))
		}), "POST /a(late) 429"},
		{"upgrade", func(_ *wire, client, server *peer) {
			client.send("GET /a HTTP/1.1\r\nHost: api.test\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n\r\n")
			server.send("HTTP/1.1 101 Switching Protocols\r\nUpgrade: h2c\r\n\r\n")
			s := speakHTTP2(server)
			s.status(1, 429, true)
			client.send(http2.ClientPreface)
			speakHTTP2(client).get(3, "/b")
			s.status(3, 200, true)
		}, "GET /a 429, GET /b 200"},
	})
}

func TestHTTP2Outcomes(t *testing.T) {
	checkConversations(t, []conversation{
		{"resets", overHTTP2(func(_ *wire, c, s *h2Peer) {
			c.get(1, "/a")
			c.get(3, "/b")
			c.get(5, "/c")
			c.get(7, "/d")
			_ = s.WriteRSTStream(1, http2.ErrCodeRefusedStream)
			_ = s.WriteRSTStream(3, http2.ErrCodeInternal)
			_ = c.WriteRSTStream(5, http2.ErrCodeCancel)
			s.status(7, 429, false)
			_ = s.WriteRSTStream(7, http2.ErrCodeInternal)
		}), "GET /a refused, GET /b dropped, GET /c cancelled, GET /d 429(?)"},
		{"going away", overHTTP2(func(_ *wire, c, s *h2Peer) {
			c.get(1, "/a")
			_ = s.WriteGoAway(1<<31-1, http2.ErrCodeNo, nil)
			c.get(3, "/b")
			c.get(5, "/c")
			_ = s.WriteGoAway(3, http2.ErrCodeNo, nil)
			c.get(7, "/d")
			s.status(1, 200, true)
			s.close()
			c.get(9, "/e")
		}), "GET /a 200, GET /b dropped, GET /c refused, GET /d refused, GET /e refused"},
		{"the client closes first", overHTTP2(func(_ *wire, c, s *h2Peer) {
			c.get(1, "/a")
			c.close()
			s.close()
		}), "GET /a cancelled"},
		{"the capture ends first", overHTTP2(func(_ *wire, c, _ *h2Peer) { c.post(1, "/a") }), "POST /a(?) lost"},
	})
}

func TestHTTP2Damage(t *testing.T) {
	checkConversations(t, []conversation{
		{"a gap in a body", overHTTP2(func(w *wire, c, s *h2Peer) {
			c.get(1, "/a")
			s.status(1, 429, false)
			s.send("\x00\x00\x06\x00\x01\x00\x00\x00\x01ab")
			w.lose(func() { s.send("cd") })
			s.send("ef")
			c.get(3, "/b")
			s.status(3, 429, true)
		}), "GET /a 429(?), GET /b 429, !body-gap"},
		{"a lost response spoils the table", overHTTP2(func(w *wire, c, s *h2Peer) {
			c.get(1, "/a")
			s.status(1, 429, true)
			c.get(3, "/b")
			w.lose(func() { s.status(3, 201, true) })
			c.get(5, "/c")
			s.status(5, 201, true)
			s.close()
		}), "GET /a 429, GET /b lost, GET /c lost, !gap"},
		{"an index beyond the table", overHTTP2(func(_ *wire, c, _ *h2Peer) {
			_ = c.WriteHeaders(http2.HeadersFrameParam{StreamID: 1, BlockFragment: []byte{0xfe}, EndHeaders: true})
		}), "!undecoded"},
		{"a compression bomb", overHTTP2(func(_ *wire, c, _ *h2Peer) {
			fields := requestFields("GET", "/a")
			for range 500 {
				fields = append(fields, "x", strings.Repeat("y", 3000))
			}
			c.head(1, true, fields...)
		}), "!over-limit"},
	})
}

func TestHTTP2CookiesAndTrailers(t *testing.T) {
	w := &wire{}
	client, server := w.dial()
	overHTTP2(func(_ *wire, c, s *h2Peer) {
		c.head(1, true, requestFields("GET", "/a", "cookie", "a=1", "cookie", "b=2")...)
		s.status(1, 503, false)
		s.head(1, true, "grpc-status", "8")
	})(w, client, server)
	e := read(t, w.packets).exchanges[0]
	if e.Request.Header.Get("cookie") != "a=1; b=2" || e.Response.Trailer.Get("grpc-status") != "8" || e.Finished <= e.Received {
		t.Errorf("got %+v", e)
	}
}
