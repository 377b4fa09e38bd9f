package report

import (
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"retrylint/timeline"
)

func sampleExchanges() []*timeline.Exchange {
	return []*timeline.Exchange{
		{
			Request:  timeline.Request{Method: "GET", Scheme: "https", Host: "api.test", UserInfo: "me:pw", Target: "/a?key=abc&page=2"},
			Response: timeline.Response{Status: 429, Header: timeline.NewHeader("Retry-After", "2")},
			Sent:     start, Received: start.Add(1500 * time.Microsecond), Origin: timeline.Origin{File: "a.har", Line: 9},
		},
		{
			Request: timeline.Request{Method: "POST", Scheme: "http", Host: "api.test", Target: "/\x1b[2J\"\xff"},
			Outcome: timeline.Dropped, Protocol: timeline.HTTP2, Sent: start.Add(time.Second), Origin: timeline.Origin{File: "b.pcap", Packet: 4},
		},
		{Request: timeline.Request{Method: "GET", Scheme: "https", Host: "api.test", Target: "/"}, Outcome: timeline.Cached},
	}
}

func list(w io.Writer, format string) error {
	listing, err := NewTimeline(w, format, Style{})
	if err != nil {
		return err
	}
	for _, e := range sampleExchanges() {
		err = errors.Join(err, listing.Write(e))
	}
	return errors.Join(err, listing.Close())
}

func TestTimeline(t *testing.T) {
	for _, format := range []string{"table", "jsonl"} {
		var out strings.Builder
		if err := list(&out, format); err != nil {
			t.Fatal(err)
		}
		expect(t, "timeline."+format, out.String())
		if err := list(fullDisk{}, format); !errors.Is(err, errFull) {
			t.Errorf("%s on a full disk: got %v", format, err)
		}
	}
}

func BenchmarkTimeline(b *testing.B) {
	for _, format := range []string{"table", "jsonl"} {
		b.Run(format, func(b *testing.B) {
			listing, _ := NewTimeline(io.Discard, format, Style{})
			e := sampleExchanges()[0]
			b.ReportAllocs()
			for b.Loop() {
				if err := listing.Write(e); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
