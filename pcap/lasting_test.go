package pcap_test

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/net/http2"

	"retrylint/internal/netwrite"
	"retrylint/pcap"
	"retrylint/provider"
	"retrylint/timeline"
)

const (
	askForSocket = "GET /ws HTTP/1.1\r\nHost: api.test\r\nUpgrade: websocket\r\n\r\n"
	grantSocket  = "HTTP/1.1 101 X\r\nUpgrade: websocket\r\n\r\n"
	grantStream  = "HTTP/1.1 200 X\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
	hello        = "\x81\x05hello"
	serverCloses = "\x88\x00"
	clientCloses = "\x88\x80mask"
)

// endings lists, in order of delivery, how each exchange ended, to a tenth of a second.
func endings(r *result) string {
	var parts []string
	for _, e := range r.exchanges {
		body := e.Response.Body
		how := [...]string{"answered", "open", "server", "client", "unrecorded"}[body.End]
		if e.IsRefusedConnect() {
			parts = append(parts, "refused by "+e.Request.Host)
		} else {
			parts = append(parts, fmt.Sprintf("%s %s %s %.1fs %dB", e.Request.Method, e.Request.Target, how, e.Finished.Sub(e.Sent).Seconds(), body.Size))
		}
	}
	return strings.Join(parts, ", ")
}

func checkEndings(t *testing.T, packets []packet, want string) {
	t.Helper()
	r := &result{}
	if err := pcap.Read(bytes.NewReader(encode(t, packets)), pcap.Options{Policy: provider.NewSet()}, r); err != nil || endings(r) != want {
		t.Errorf("got  %s (error %v)\nwant %s", endings(r), err, want)
	}
}

func TestStreamsAndSocketsSayWhoEndedThem(t *testing.T) {
	openSocket := func(c, s *h2Peer) {
		c.head(1, false, requestFields("CONNECT", "/ws", ":protocol", "websocket")...)
		s.status(1, 200, false)
	}
	openStream := func(w *wire, c, s *h2Peer) {
		c.get(1, "/e")
		s.head(1, false, ":status", "200", "content-type", "text/event-stream")
		_ = s.WriteData(1, false, []byte("data:\n\n"))
		w.wait(time.Second)
	}
	for _, c := range []conversation{
		{"the server's close frame", func(w *wire, client, server *peer) {
			client.send(askForSocket)
			server.send(grantSocket + hello)
			w.wait(time.Second)
			server.send(serverCloses)
			client.close()
		}, "GET /ws server 1.0s 5B"},
		{"the client's close frame", func(_ *wire, client, server *peer) {
			client.send(askForSocket)
			server.send(grantSocket)
			client.send(clientCloses)
			server.close()
		}, "GET /ws client 0.0s 0B"},
		{"a socket that is reset", func(_ *wire, client, server *peer) {
			client.send(askForSocket)
			server.send(grantSocket)
			server.reset()
		}, "GET /ws server 0.0s 0B"},
		{"a socket that lasts holds up nothing for long", func(w *wire, client, server *peer) {
			client.send(askForSocket)
			server.send(grantSocket)
			w.wait(6 * time.Second)
			other, _ := w.dialFrom("10.0.0.1:40001")
			other.send(get("/a"))
			other.other.send(reply(200, ""))
			server.close()
		}, "GET /ws open 0.0s 0B, GET /a answered 0.0s 0B"},
		{"a stream's last chunk", func(w *wire, client, server *peer) {
			client.send(get("/e"))
			server.send(grantStream + "2\r\n:\n\r\n")
			w.wait(2 * time.Second)
			server.send("0\r\n\r\n")
		}, "GET /e server 2.0s 2B"},
		{"a stream that the client leaves", func(_ *wire, client, server *peer) {
			client.send(get("/e"))
			server.send(grantStream)
			client.close()
		}, "GET /e client 0.0s 0B"},
		{"a stream that outlasts the capture", func(_ *wire, client, server *peer) {
			client.send(get("/e"))
			server.send(grantStream)
		}, "GET /e open 0.0s 0B"},
		{"a request after a long stream", func(w *wire, client, server *peer) {
			client.send(get("/e"))
			server.send(grantStream)
			w.wait(time.Minute)
			server.send("2\r\n:\n\r\n", "0\r\n\r\n")
			client.send(get("/a"))
			server.send(reply(200, ""))
		}, "GET /e open 0.0s 2B, GET /a answered 0.0s 0B"},
		{"an HTTP/2 stream that ends", overHTTP2(func(w *wire, c, s *h2Peer) {
			openStream(w, c, s)
			_ = s.WriteData(1, true, nil)
		}), "GET /e server 1.0s 7B"},
		{"an HTTP/2 stream that is cancelled", overHTTP2(func(w *wire, c, s *h2Peer) {
			openStream(w, c, s)
			_ = c.WriteRSTStream(1, http2.ErrCodeCancel)
		}), "GET /e client 1.0s 7B"},
		{"an HTTP/2 connection that breaks", overHTTP2(func(w *wire, c, s *h2Peer) {
			openStream(w, c, s)
			s.reset()
		}), "GET /e server 1.0s 7B"},
		{"a socket in HTTP/2", overHTTP2(func(_ *wire, c, s *h2Peer) {
			openSocket(c, s)
			_ = s.WriteData(1, false, []byte(hello+serverCloses))
		}), "GET /ws server 0.0s 5B"},
		{"a socket in HTTP/2 that the client closes", overHTTP2(func(_ *wire, c, s *h2Peer) {
			openSocket(c, s)
			_ = c.WriteData(1, false, []byte(clientCloses))
			_ = s.WriteData(1, true, []byte(serverCloses))
		}), "GET /ws client 0.0s 0B"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := &wire{}
			client, server := w.dial()
			c.play(w, client, server)
			checkEndings(t, w.packets, c.want)
		})
	}
}

// refuse has a server answer a SYN with a reset.
func (w *wire) refuse(clientPort int, address string) {
	client, server := w.join(fmt.Sprint("10.0.0.1:", clientPort), address)
	client.emit(netwrite.SYN, "")
	server.emit(netwrite.RST|netwrite.ACK, "")
}

func (w *wire) call(clientPort int) {
	client, server := w.dialFrom(fmt.Sprint("10.0.0.1:", clientPort))
	client.send(get("/a"))
	server.send(reply(200, ""))
}

func TestRefusedConnections(t *testing.T) {
	const answered = "GET /a answered 0.0s 0B"
	for name, c := range map[string]struct {
		play func(w *wire)
		want string
	}{
		"each counts":             {func(w *wire) { w.refuse(1, "10.0.0.3:443"); w.refuse(2, "10.0.0.3:443") }, "refused by 10.0.0.3, refused by 10.0.0.3"},
		"a known server is named": {func(w *wire) { w.call(1); w.refuse(2, "10.0.0.2:8080") }, answered + ", refused by api.test"},
		"a database is not ours":  {func(w *wire) { w.refuse(1, "10.0.0.3:5432") }, ""},
		"a SYN that is sent again": {func(w *wire) {
			w.refuse(1, "10.0.0.3:80")
			w.wait(500 * time.Millisecond)
			w.refuse(1, "10.0.0.3:80")
		}, "refused by 10.0.0.3"},
		"fallbacks side by side": {func(w *wire) {
			w.refuse(1, "10.0.0.3:8080")
			w.refuse(2, "10.0.0.3:8080")
			w.call(3)
			w.call(4)
		}, answered + ", " + answered},
		"every address refuses, twice": {func(w *wire) {
			for i := range 4 {
				w.refuse(1+i, fmt.Sprintf("10.0.0.%d:80", 3+i%2))
			}
		}, "refused by 10.0.0.4, refused by 10.0.0.4"},
	} {
		t.Run(name, func(t *testing.T) {
			w := &wire{}
			c.play(w)
			checkEndings(t, w.packets, c.want)
		})
	}
}

func TestAQuietPipeGivesUpAnOpenSocket(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := &wire{}
		client, server := w.dial()
		client.send(askForSocket)
		server.send(grantSocket)
		input, tcpdump := io.Pipe()
		defer tcpdump.Close()
		r, ticks := &result{}, make(chan time.Time)
		go func() { _ = pcap.Read(input, pcap.Options{Policy: provider.NewSet(), Ticks: ticks}, r) }()
		_, _ = tcpdump.Write(encode(t, w.packets))
		for _, c := range []struct {
			after time.Duration
			want  string
		}{{0, ""}, {time.Second, ""}, {timeline.StreamWatch, "GET /ws open 0.0s 0B"}} {
			synctest.Wait()
			ticks <- epoch.Add(c.after)
			if synctest.Wait(); endings(r) != c.want {
				t.Errorf("after %v: %s", c.after, endings(r))
			}
		}
	})
}
