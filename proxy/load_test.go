package proxy

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"retrylint/timeline"
)

func TestThousandConcurrentClients(t *testing.T) {
	const clients = 1000
	var arrived, done sync.WaitGroup
	arrived.Add(clients)
	origin, options := newOrigin(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/together" {
			arrived.Done()
			arrived.Wait()
		}
	})
	r := newRig(t, options)
	r.send("GET", origin.URL, "")
	for range clients {
		done.Go(func() {
			if got, err := r.try("GET", origin.URL+"/together", ""); err != nil || got.status != http.StatusOK {
				t.Errorf("status %d, error %v", got.status, err)
				arrived.Done()
			}
		})
	}
	done.Wait()
	r.finish()
	equal(t, "exchanges", len(r.exchanges), clients+1)
	var horizon timeline.Instant
	for _, e := range r.exchanges {
		equal(t, "sent after each earlier horizon", e.Sent >= horizon, true)
		horizon = max(horizon, e.Horizon)
	}
}

// TestMain finds any goroutine that these peers leave behind.
func TestStalledAndVanishedPeers(t *testing.T) {
	reached := make(chan struct{})
	origin, options := newOrigin(t, func(_ http.ResponseWriter, r *http.Request) {
		reached <- struct{}{}
		<-r.Context().Done()
	})
	r := newRig(t, options)
	for _, vanish := range []bool{false, true} {
		for _, opening := range []string{
			"",
			"GET http://api.test/ HT",
			"CONNECT api.test:443 HTTP/1.1\r\nHost: api.test:443\r\n\r\n",
			"CONNECT api.test:443 HTTP/1.1\r\nHost: api.test:443\r\n\r\n\x16\x03",
			"POST " + origin.URL + "/ HTTP/1.1\r\nHost: api.test\r\nContent-Length: 9\r\n\r\n{",
			"GET " + origin.URL + "/hang HTTP/1.1\r\nHost: api.test\r\n\r\n",
		} {
			conn, err := net.Dial("tcp", r.Address())
			if err != nil {
				t.Fatal(err)
			}
			defer conn.Close()
			fmt.Fprint(conn, opening)
			if strings.Contains(opening, "/hang") {
				<-reached
			}
			if vanish {
				conn.Close()
			}
		}
	}
	r.finish()
	equal(t, "recorded", len(r.exchanges) >= 2, true)
	for _, e := range r.exchanges {
		equal(t, "outcome", e.Outcome, timeline.Cancelled)
	}
}

type discard struct{}

func (discard) Exchange(*timeline.Exchange) {}
func (discard) Note(timeline.Note)          {}

func BenchmarkForward(b *testing.B) {
	origin, options := newOrigin(b, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"ok":true}`) })
	options.Sink = discard{}
	r := newRig(b, options)
	b.ReportAllocs()
	for b.Loop() {
		r.send("GET", origin.URL, "")
	}
}
