package pcap_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"retrylint/pcap"
	"retrylint/timeline"
)

func instant(sinceEpoch time.Duration) timeline.Instant { return timeline.At(epoch.Add(sinceEpoch)) }

func TestTimesAndOrigins(t *testing.T) {
	w := &wire{}
	client, server := w.dial()
	client.send("POST /a HTTP/1.1\r\n", "Content-Length: 1\r\n\r\n", "x")
	server.send("HTTP/1.1 429 X\r\n", "Content-Length: 1\r\n\r\n", "y")
	e := read(t, w.packets).exchanges[0]
	const ms = time.Millisecond
	if got, want := []timeline.Instant{e.Issued, e.Sent, e.Received, e.Finished}, []timeline.Instant{instant(ms), instant(4 * ms), instant(8 * ms), instant(9 * ms)}; !slices.Equal(got, want) {
		t.Errorf("times are %v, want %v", got, want)
	}
	if e.Origin != (timeline.Origin{Packet: 4, ResponsePacket: 7}) || e.Client != "10.0.0.1" {
		t.Errorf("origin %+v, client %s", e.Origin, e.Client)
	}
}

func TestConnectingAheadDoesNotBackdateARequest(t *testing.T) {
	w := &wire{}
	client, _ := w.dial()
	w.wait(time.Second)
	client.send(get("/a"))
	if e := read(t, w.packets).exchanges[0]; e.Issued != e.Sent {
		t.Errorf("issued %v before it was sent", e.Sent.Sub(e.Issued))
	}
}

func TestGapNamesItsPlaceAndTime(t *testing.T) {
	w := &wire{}
	client, server := w.dial()
	client.send(get("/a"))
	server.send(reply(200, ""))
	w.lose(func() { client.send(get("/b")) })
	server.send("")
	want := timeline.Note{
		Kind: timeline.Gap, Host: "api.test", Client: "10.0.0.1", Origin: timeline.Origin{Packet: 6},
		Since: instant(4 * time.Millisecond), At: instant(7 * time.Millisecond),
	}
	lost := timeline.Note{Kind: timeline.LostExchanges, Count: 1, Host: "api.test"}
	if got := read(t, w.packets).notes; !slices.Equal(got, []timeline.Note{want, lost}) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestClockStep(t *testing.T) {
	w := &wire{}
	client, server := w.dial()
	for range 2 {
		client.send(get("/a"))
		server.send(reply(429, ""))
		client.send("")
		w.wait(-time.Second)
	}
	if notes := read(t, w.packets).notes; len(notes) != 1 || notes[0].Kind != timeline.ClockStep || notes[0].Origin.Packet != 7 {
		t.Errorf("got %+v, want a step at packet 7", notes)
	}
}

func TestCompressedErrorBody(t *testing.T) {
	var body bytes.Buffer
	compressor := gzip.NewWriter(&body)
	_, _ = compressor.Write([]byte("slow down"))
	_ = compressor.Close()
	checkConversations(t, []conversation{{"gzip", func(_ *wire, client, server *peer) {
		client.send(get("/a"))
		server.send(strings.Replace(reply(429, body.String()), "\r\n", "\r\nContent-Encoding: gzip\r\n", 1))
	}, "GET /a 429(slow down)"}})
}

func TestDamage(t *testing.T) {
	w := &wire{}
	client, server := w.dial()
	client.send(get("/a"))
	server.send(reply(200, ""))
	good := string(encode(t, w.packets))
	otherLink := good[:20] + "\xbd" + good[21:]
	for _, c := range []struct{ name, capture, want, wantError string }{
		{"cut in the last packet", good + good[24:50], "GET /a 200, !cut-off", ""},
		{"two captures joined", good[:24] + good, "GET /a 200", ""},
		{"unknown link type", otherLink, "!undecoded", ""},
		{"cut in the file header", good[:10], "", "inside its file header"},
		{"impossible length", good + strings.Repeat("\xff", 16), "GET /a 200", fmt.Sprint("at byte ", len(good))},
		{"zeros", good + strings.Repeat("\x00", 64), "GET /a 200", "blank"},
	} {
		r, err := readBytes([]byte(c.capture))
		if got := r.summary(); got != c.want || (err == nil) != (c.wantError == "") || !strings.Contains(fmt.Sprint(err), c.wantError) {
			t.Errorf("%s: got %q and error %v", c.name, got, err)
		}
	}
}

func TestReadsOfAnySizeThenAnError(t *testing.T) {
	packets := randomTraffic(rand.New(rand.NewPCG(1, 0)))
	failure, r := errors.New("disk failed"), &result{}
	input := io.MultiReader(iotest.OneByteReader(bytes.NewReader(encode(t, packets))), iotest.ErrReader(failure))
	if err := pcap.Read(input, pcap.Options{Policy: keepErrors{}}, r); !errors.Is(err, failure) || r.summary() != read(t, packets).summary() {
		t.Errorf("got %s, and error %v", r.summary(), err)
	}
}

func TestLivePipe(t *testing.T) {
	w := &wire{}
	client, server := w.dial()
	client.send(get("/a"))
	server.send(reply(429, ""))
	client.send(get("/b"))
	w.lose(func() { server.send(reply(429, "")) })
	client.send(get("/c"))
	server.send(reply(200, ""))
	synctest.Test(t, func(t *testing.T) {
		input, tcpdump := io.Pipe()
		defer func() { _ = tcpdump.Close() }()
		ticks, r := make(chan time.Time), &result{}
		go func() { _ = pcap.Read(input, pcap.Options{Policy: keepErrors{}, Ticks: ticks}, r) }()
		_, _ = tcpdump.Write(encode(t, w.packets))
		if synctest.Wait(); r.summary() != "GET /a 429" {
			t.Errorf("before any tick: %s", r.summary())
		}
		ticks <- epoch
		ticks <- epoch
		if synctest.Wait(); r.summary() != "GET /a 429, GET /b lost, GET /c 200, !gap" {
			t.Errorf("after two ticks: %s", r.summary())
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add(encode(f, randomTraffic(rand.New(rand.NewPCG(1, 0)))[:30]))
	f.Fuzz(func(t *testing.T, capture []byte) {
		r, _ := readBytes(capture)
		for _, e := range r.exchanges {
			if e.Sent == 0 || e.Issued > e.Sent || (e.Outcome == timeline.Answered) != (e.Response.Status != 0) {
				t.Errorf("inconsistent exchange %+v", e)
			}
		}
	})
}
