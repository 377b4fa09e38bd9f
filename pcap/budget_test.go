package pcap_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/net/http2"

	"retrylint/timeline"
)

func TestTheIdlestStalledConnectionsGoWhenBuffersAddUp(t *testing.T) {
	const connections, pieces = 100, 16
	piece := strings.Repeat("x", 60_000)
	for name, stall := range map[string]func(client *peer) (finish func()){
		"HTTP/1": func(client *peer) func() {
			client.send("GET /stalled HTTP/1.1\r\nHost: api.test\r\nX: ")
			for range pieces {
				client.send(piece)
			}
			return func() {
				client.send("\r\n\r\n")
				client.other.send(reply(200, ""))
			}
		},
		"HTTP/2": func(client *peer) func() {
			client.send(http2.ClientPreface)
			c, s := speakHTTP2(client), speakHTTP2(client.other)
			_ = c.WriteHeaders(http2.HeadersFrameParam{StreamID: 1, BlockFragment: c.fields(requestFields("GET", "/stalled")...), EndStream: true})
			for range pieces {
				// A literal field named x, whose length of 60,000 takes four bytes.
				_ = c.WriteContinuation(1, false, []byte("\x00\x01x\x7f\xe1\xd3\x03"+piece))
			}
			return func() {
				_ = c.WriteContinuation(1, true, nil)
				s.status(1, 200, true)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := &wire{}
			small, server := w.dial()
			small.send(post("/small", piece[:5000]))
			var finishLast func()
			for i := range connections {
				client, _ := w.dialFrom(fmt.Sprint("10.0.0.1:", 10_000+i))
				finishLast = stall(client)
			}
			finishLast()
			server.send(reply(429, ""))

			r, dropped := read(t, w.packets), 0
			for _, note := range r.notes {
				if note.Kind == timeline.OverLimit && strings.Contains(note.Detail, "idlest") {
					dropped++
				}
			}
			if len(r.exchanges) != 2 || r.exchanges[0].Response.Status != 200 || r.exchanges[1].Response.Status != 429 {
				t.Errorf("the newest connection or the small one was lost: %.200s", r.summary())
			}
			if dropped < 25 || dropped > 50 {
				t.Errorf("%d connections of about 1 MB were dropped, which does not leave about 64 MiB", dropped)
			}
		})
	}
}
