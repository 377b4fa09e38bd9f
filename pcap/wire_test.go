package pcap_test

import (
	"bytes"
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"retrylint/internal/netwrite"
	"retrylint/pcap"
	"retrylint/timeline"
)

var epoch = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)

// A packet is a TCP segment that tests can rearrange before it is encoded.
type packet struct {
	netwrite.Segment
	at time.Duration
}

// A wire records conversations, with a millisecond between packets.
type wire struct {
	packets []packet
	now     time.Duration
	// dropping loses packets from the capture, though they reach their peer.
	dropping bool
}

type peer struct {
	netwrite.End
	wire  *wire
	other *peer
}

// join returns the ends of a connection whose handshake is not recorded.
func (w *wire) join(clientAddress, serverAddress string) (client, server *peer) {
	// The client's numbers wrap around within its first request.
	client = &peer{wire: w, Address: netip.MustParseAddrPort(clientAddress), Next: 1<<32 - 20}
	server = &peer{wire: w, Address: netip.MustParseAddrPort(serverAddress), Next: uint32(len(w.packets)) * 1_000_003, other: client}
	client.other = server
	return client, server
}

func (w *wire) dial() (client, server *peer) { return w.dialFrom("10.0.0.1:40000") }

func (w *wire) dialFrom(address string) (client, server *peer) {
	client, server = w.join(address, "10.0.0.2:8080")
	client.emit(netwrite.SYN, "")
	server.emit(netwrite.SYN|netwrite.ACK, "")
	client.emit(netwrite.ACK, "")
	return client, server
}

func (w *wire) wait(d time.Duration) { w.now += d }

// lose runs some traffic that the capture misses.
func (w *wire) lose(traffic func()) {
	w.dropping = true
	traffic()
	w.dropping = false
}

func (p *peer) emit(flags netwrite.Flags, data string) {
	w := p.wire
	w.now += time.Millisecond
	if segment := p.Send(&p.other.End, flags, []byte(data)); !w.dropping {
		w.packets = append(w.packets, packet{segment, w.now})
	}
}

func (p *peer) send(pieces ...string) {
	for _, piece := range pieces {
		p.emit(netwrite.ACK, piece)
	}
}

func (p *peer) close() { p.emit(netwrite.FIN|netwrite.ACK, "") }
func (p *peer) reset() { p.emit(netwrite.RST, "") }

func get(target string) string { return "GET " + target + " HTTP/1.1\r\nHost: api.test\r\n\r\n" }

func post(target, body string) string {
	return fmt.Sprintf("POST %s HTTP/1.1\r\nHost: api.test\r\nContent-Length: %d\r\n\r\n%s", target, len(body), body)
}

func reply(status int, body string) string {
	return fmt.Sprintf("HTTP/1.1 %d X\r\nContent-Length: %d\r\n\r\n%s", status, len(body), body)
}

func encode(tb testing.TB, packets []packet) []byte {
	tb.Helper()
	var file bytes.Buffer
	writer := netwrite.NewPcap(&file)
	for _, p := range packets {
		writer.TCP(epoch.Add(p.at), p.Segment)
	}
	if err := writer.Flush(); err != nil {
		tb.Fatal(err)
	}
	return file.Bytes()
}

// keepErrors keeps request bodies, and the bodies of error responses.
type keepErrors struct{}

func (keepErrors) RequestBody(*timeline.Request) timeline.BodyPlan {
	return timeline.BodyPlan{Keep: 1 << 10, Digest: true}
}

func (keepErrors) ResponseBody(_ *timeline.Request, response *timeline.Response) timeline.BodyPlan {
	if response.Status >= 400 {
		return timeline.BodyPlan{Keep: 1 << 10}
	}
	return timeline.BodyPlan{}
}

// A result is all that a sink was given.
type result struct {
	exchanges []*timeline.Exchange
	notes     []timeline.Note
}

func (r *result) Exchange(e *timeline.Exchange) { r.exchanges = append(r.exchanges, e) }
func (r *result) Note(n timeline.Note)          { r.notes = append(r.notes, n) }

func readBytes(capture []byte) (*result, error) {
	r := &result{}
	return r, pcap.Read(bytes.NewReader(capture), pcap.Options{Policy: keepErrors{}}, r)
}

func read(tb testing.TB, packets []packet) *result {
	tb.Helper()
	r, err := readBytes(encode(tb, packets))
	if err != nil {
		tb.Fatal(err)
	}
	return r
}

// describe puts an exchange in a few words, such as "POST /a(body) 429(why)".
func describe(e *timeline.Exchange) string {
	outcome := map[timeline.Outcome]string{
		timeline.Answered: fmt.Sprint(e.Response.Status), timeline.Dropped: "dropped", timeline.Refused: "refused",
		timeline.Cancelled: "cancelled", timeline.Lost: "lost",
	}[e.Outcome]
	url := strings.TrimPrefix(e.Request.URL(), "http://api.test")
	return e.Request.Method + " " + url + describeBody(e.Request.Body) + " " + outcome + describeBody(e.Response.Body)
}

func describeBody(body timeline.Body) string {
	switch {
	case body.Missing:
		return "(?)"
	case len(body.Data) > 0:
		return "(" + string(body.Data) + ")"
	}
	return ""
}

// summary lists the exchanges in order of sending, then the kinds of note.
func (r *result) summary() string {
	var parts []string
	for _, e := range slices.SortedStableFunc(slices.Values(r.exchanges), func(a, b *timeline.Exchange) int { return cmp.Compare(a.Sent, b.Sent) }) {
		parts = append(parts, describe(e))
	}
	for _, note := range r.notes {
		if note.Kind != timeline.LostExchanges { // It has a test of its own.
			parts = append(parts, "!"+string(note.Kind))
		}
	}
	return strings.Join(slices.Compact(parts), ", ")
}

// A conversation is traffic on one connection, and what should be read from it.
type conversation struct {
	name string
	play func(w *wire, client, server *peer)
	want string
}

func checkConversations(t *testing.T, conversations []conversation) {
	t.Helper()
	for _, c := range conversations {
		t.Run(c.name, func(t *testing.T) {
			w := &wire{}
			client, server := w.dial()
			c.play(w, client, server)
			if got := read(t, w.packets).summary(); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}
