package pcap_test

import (
	"testing"

	"retrylint/timeline"
)

func TestGapsCountTheExchangesThatTheyTook(t *testing.T) {
	exchanges := func(client, server *peer, count int) {
		for range count {
			client.send(get("/a"))
			server.send(reply(200, ""))
		}
	}
	for name, c := range map[string]struct {
		play func(w *wire, client, server *peer)
		want int
	}{
		"a response": {func(w *wire, client, server *peer) {
			client.send(get("/a"))
			w.lose(func() { server.send(reply(200, "")) })
		}, 1},
		"an exchange": {func(w *wire, client, server *peer) { w.lose(func() { exchanges(client, server, 1) }) }, 1},
		"a burst":     {func(w *wire, client, server *peer) { w.lose(func() { exchanges(client, server, 40) }) }, 40},
		"a body": {func(w *wire, client, server *peer) {
			client.send(get("/a"))
			server.send("HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n")
			w.lose(func() { server.send("ok") })
		}, 0},
	} {
		w := &wire{}
		client, server := w.dial()
		exchanges(client, server, 3)
		c.play(w, client, server)
		exchanges(client, server, 3)
		lost := 0
		for _, note := range read(t, w.packets).notes {
			if note.Kind == timeline.LostExchanges {
				lost += note.Count
			}
		}
		if lost != c.want {
			t.Errorf("%s: lost %d, want %d", name, lost, c.want)
		}
	}
}
