package pcap_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"retrylint/internal/netwrite"
)

func TestFraming(t *testing.T) {
	checkConversations(t, []conversation{
		{"pipelining", func(_ *wire, client, server *peer) {
			client.send(get("/a") + post("/b", "hi") + get("/c"))
			server.send(reply(200, "x") + reply(429, "slow") + reply(204, ""))
		}, "GET /a 200, POST /b(hi) 429(slow), GET /c 204"},
		{"chunks with extensions and a trailer", func(_ *wire, client, server *peer) {
			client.send(get("/a"))
			server.send("HTTP/1.1 429 X\r\nTransfer-Encoding: chunked\r\n\r\n2;x=y\r\nsl\r", "\n2\r\now\r\n0\r\nA: b\r\n\r\n")
			client.send(get("/b"))
			server.send(reply(200, ""))
		}, "GET /a 429(slow), GET /b 200"},
		{"HEAD and 304 announce a body that they do not have", func(_ *wire, client, server *peer) {
			client.send("HEAD /a HTTP/1.1\r\nHost: api.test\r\n\r\n", get("/b"), get("/c"))
			server.send("HTTP/1.1 200 X\r\nContent-Length: 9\r\n\r\n", "HTTP/1.1 304 X\r\nContent-Length: 9\r\n\r\n", reply(500, ""))
		}, "HEAD /a 200, GET /b 304, GET /c 500"},
		{"a body that ends at the close", func(_ *wire, client, server *peer) {
			client.send(get("/a"))
			server.send("HTTP/1.0 503 X\nServer: old\n\nbu", "sy")
			server.close()
		}, "GET /a 503(busy)"},
		{"interim responses", func(_ *wire, client, server *peer) {
			client.send("PUT /a HTTP/1.1\r\nHost: api.test\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n")
			server.send("HTTP/1.1 100 Continue\r\n\r\n")
			client.send("hi")
			server.send("HTTP/1.1 103 Hints\r\n\r\n", reply(201, ""))
		}, "PUT /a(hi) 201"},
		{"a body refused in advance is never sent", func(_ *wire, client, server *peer) {
			client.send("PUT /a HTTP/1.1\r\nHost: api.test\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n")
			server.send(reply(429, ""))
			client.send(get("/b"))
			server.send(reply(200, ""))
		}, "PUT /a(?) 429, GET /b 200"},
		{"a response during the upload", func(_ *wire, client, server *peer) {
			client.send(strings.TrimSuffix(post("/a", "body"), "dy"))
			server.send(reply(413, ""))
			client.send("dy", get("/b"))
			server.send(reply(200, ""))
		}, "POST /a(body) 413, GET /b 200"},
		{"a forward proxy", func(_ *wire, client, server *peer) {
			client.send("GET HTTP://me:pw@Other.test:80?q#f HTTP/1.1\r\nHost: x\r\n\r\n")
			server.send(reply(200, ""))
		}, "GET http://other.test/?q 200"},
		{"no Host", func(_ *wire, client, server *peer) {
			client.send("GET / HTTP/1.0\r\n\r\n")
			server.send(reply(200, ""))
		}, "GET http://10.0.0.2:8080/ 200"},
		{"a blank line between requests", func(_ *wire, client, server *peer) {
			client.send(post("/a", "x") + "\r\n")
			server.send(reply(200, ""))
			client.send(get("/b"))
			server.send(reply(200, ""))
		}, "POST /a(x) 200, GET /b 200"},
		{"a blank line before the first request", func(_ *wire, client, server *peer) {
			client.send("\r\n" + get("/a"))
			server.send(reply(200, ""))
		}, "GET /a 200"},
		{"start lines that servers and clients tolerate", func(_ *wire, client, server *peer) {
			client.send("get  a http/1.1 \r\nHost: api.test\r\n\r\n")
			server.send("http/1.1  429\r\nContent-Length: 0\r\n\r\n")
		}, "get /a 429"},
		{"a response to nonsense", func(_ *wire, client, server *peer) {
			client.send("\x00nonsense that is no request at all", "and more")
			server.send(reply(400, ""))
			client.send(get("/a"))
			server.send(reply(200, ""))
		}, "GET /a 200, !orphan-response"},
		{"a malformed response", func(_ *wire, client, server *peer) {
			client.send(get("/a"))
			server.send("oops\r\n")
			client.send(get("/b"))
			server.send(reply(200, ""))
		}, "GET /a lost, GET /b 200, !undecoded"},
		{"lengths that disagree", func(_ *wire, client, server *peer) {
			client.send(get("/a"))
			server.send("HTTP/1.1 500 X\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nab")
			client.send(get("/b"))
			server.send(reply(200, ""))
		}, "GET /a 500(?), GET /b 200, !undecoded"},
		{"a head over the limit", func(_ *wire, client, server *peer) {
			client.send(get("/a"))
			server.send("HTTP/1.1 200 X\r\nA: ")
			server.send(slices.Repeat([]string{strings.Repeat("a", 60000)}, 20)...)
			client.send(get("/b"))
			server.send(reply(200, ""))
		}, "GET /a lost, GET /b 200, !over-limit"},
	})
}

func TestProtocolChanges(t *testing.T) {
	checkConversations(t, []conversation{
		{"WebSocket frames are not HTTP", func(_ *wire, client, server *peer) {
			client.send(get("/ws"))
			server.send("HTTP/1.1 101 X\r\nUpgrade: websocket\r\n\r\n", reply(429, ""))
			client.send(get("/b"))
		}, "GET /ws 101"},
		{"OpenVPN gets a note", func(_ *wire, client, server *peer) {
			client.send("\x00\x0e\x38session!\x00\x00\x00\x00\x00")
			server.send("\x00\x1a\x40" + strings.Repeat("x", 25))
		}, "!undecoded"},
		{"a tunnel used before it is granted", func(_ *wire, client, server *peer) {
			client.send("CONNECT api.test:80 HTTP/1.1\r\n\r\n", get("/a"))
			server.send("HTTP/1.1 200 Established\r\n\r\n", reply(429, ""))
		}, "CONNECT https://api.test:80 200, GET /a 429"},
		{"a tunnel refused, then granted", func(_ *wire, client, server *peer) {
			client.send("CONNECT api.test:80 HTTP/1.1\r\n\r\n")
			server.send(reply(407, "who"))
			client.send("CONNECT api.test:80 HTTP/1.1\r\n\r\n")
			server.send("HTTP/1.1 200 Established\r\n\r\n")
			client.send(get("/a"))
			server.send(reply(200, ""))
		}, "CONNECT https://api.test:80 407(who), CONNECT https://api.test:80 200, GET /a 200"},
		{"a tunnel whose grant was lost", func(w *wire, client, server *peer) {
			client.send("CONNECT api.test:80 HTTP/1.1\r\n\r\n")
			w.lose(func() { server.send("HTTP/1.1 200 Established\r\n\r\n") })
			client.send(get("/a"))
			server.send(reply(200, ""))
		}, "CONNECT https://api.test:80 lost, GET /a 200, !gap"},
		{"SOCKS", func(_ *wire, client, server *peer) {
			client.send("\x05\x01\x00")
			server.send("\x05\x00")
			client.send("\x05\x01\x00\x01\x0a\x00\x00\x03\x00\x50")
			server.send("\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00")
			client.send(get("/a"))
			server.send(reply(200, ""))
		}, "GET /a 200"},
		{"the PROXY protocol", func(_ *wire, client, server *peer) {
			client.send("PROXY TCP4 10.1.1.1 10.2.2.2 5 80\r\n" + get("/a"))
			server.send(reply(200, ""))
		}, "GET /a 200"},
		{"TLS after a hello in the form of SSL 2", func(_ *wire, client, server *peer) {
			client.send("\x80\x20\x01\x03\x03" + strings.Repeat("x", 29))
			server.send("\x16\x03\x03\x00\x20" + strings.Repeat("x", 32))
		}, "!undecryptable"},
		{"another protocol is left alone", func(_ *wire, client, server *peer) {
			server.send("220 mail.test ESMTP\r\n")
			client.send("HELO x\r\n", get("/a"))
		}, ""},
	})
}

func TestEndings(t *testing.T) {
	checkConversations(t, []conversation{
		{"the server closes before replying", func(_ *wire, client, server *peer) {
			client.send(get("/a"))
			server.close()
		}, "GET /a dropped"},
		{"the server resets inside its head", func(_ *wire, client, server *peer) {
			client.send(get("/a"))
			server.send("HTTP/1.1 2")
			server.reset()
		}, "GET /a dropped"},
		{"the server had closed already", func(_ *wire, client, server *peer) {
			client.send(get("/a"))
			server.send(reply(200, ""))
			server.close()
			client.send(get("/b"))
		}, "GET /a 200, GET /b refused"},
		{"the client times out, and never sees the late reply", func(w *wire, client, server *peer) {
			client.send(get("/a"))
			w.wait(time.Second)
			client.close()
			server.send(reply(429, ""))
		}, "GET /a dropped"},
		{"the client half-closes and waits", func(w *wire, client, server *peer) {
			client.send(get("/a"))
			client.close()
			w.wait(time.Second)
			server.send(reply(429, ""))
		}, "GET /a 429"},
		{"the client aborts at once", func(_ *wire, client, _ *peer) {
			client.send(get("/a"))
			client.reset()
		}, "GET /a cancelled"},
		{"the capture ends first", func(_ *wire, client, _ *peer) {
			client.send(get("/a"))
		}, "GET /a lost"},
		{"an idle connection times out", func(w *wire, client, server *peer) {
			client.send(get("/a"))
			server.send(reply(200, ""))
			w.wait(time.Second)
			server.send(reply(408, ""))
			server.close()
		}, "GET /a 200"},
		{"the ports are used again after a reset", func(w *wire, client, server *peer) {
			client.send(get("/a"))
			server.reset()
			client, server = w.dial()
			client.send(get("/b"))
			server.send(reply(200, ""))
		}, "GET /a dropped, GET /b 200"},
		{"the ports are used again, and the handshake is lost", func(w *wire, client, server *peer) {
			client.send(get("/a"))
			server.reset()
			w.wait(time.Minute)
			client.Next, server.Next = client.Next+1000, server.Next+1000
			client.send(get("/b"))
			server.send(reply(200, ""))
		}, "GET /a dropped, GET /b 200"},
		{"a packet is repeated after the close", func(w *wire, client, server *peer) {
			client.send(get("/a"))
			server.send(reply(200, ""))
			client.close()
			server.close()
			w.packets = append(w.packets, w.packets[3])
		}, "GET /a 200"},
	})
}

func TestLoss(t *testing.T) {
	checkConversations(t, []conversation{
		{"a response", func(w *wire, client, server *peer) {
			client.send(get("/a"))
			w.lose(func() { server.send(reply(429, "")) })
			client.send(get("/b"))
			server.send(reply(200, ""))
		}, "GET /a lost, GET /b 200, !gap"},
		{"a response before the close", func(w *wire, client, server *peer) {
			client.send(get("/a"))
			w.lose(func() { server.send(reply(200, "")) })
			server.close()
		}, "GET /a lost, !gap"},
		{"a response that only an ACK shows", func(w *wire, client, server *peer) {
			client.send(get("/a"))
			w.lose(func() { server.send(reply(200, "")) })
			client.send("")
			w.wait(time.Second)
			client.reset()
		}, "GET /a lost, !gap"},
		{"a request", func(w *wire, client, server *peer) {
			client.send(get("/a"))
			server.send(reply(200, ""))
			w.lose(func() { client.send(get("/b")) })
			server.send(reply(429, ""))
			client.send(get("/c"))
			server.send(reply(201, ""))
		}, "GET /a 200, GET /c 201, !gap, !orphan-response"},
		{"the first request", func(w *wire, client, server *peer) {
			w.lose(func() { client.send(get("/a")) })
			server.send(reply(429, ""))
			client.send(get("/b"))
			server.send(reply(200, ""))
		}, "GET /b 200, !gap, !orphan-response"},
		{"a whole exchange", func(w *wire, client, server *peer) {
			client.send(get("/a"))
			server.send(reply(200, ""))
			w.lose(func() { client.send(get("/b")); server.send(reply(429, "")) })
			client.send(get("/c"))
			server.send(reply(201, ""))
		}, "GET /a 200, GET /c 201, !gap"},
		{"a FIN", func(w *wire, client, server *peer) {
			client.send(get("/a"))
			server.send(reply(200, ""))
			w.lose(func() { server.close() })
			client.close()
		}, "GET /a 200"},
		{"part of a sized body", func(w *wire, client, server *peer) {
			client.send(get("/a"))
			server.send("HTTP/1.1 429 X\r\nContent-Length: 4\r\n\r\na")
			w.lose(func() { server.send("bc") })
			server.send("d")
			client.send(get("/b"))
			server.send(reply(200, ""))
		}, "GET /a 429(?), GET /b 200, !body-gap"},
		{"a chunk header, before text that looks like a response", func(w *wire, client, server *peer) {
			client.send(get("/a"))
			server.send("HTTP/1.1 429 X\r\nTransfer-Encoding: chunked\r\n\r\n")
			w.lose(func() { server.send("ff\r\n") })
			server.send("--\r\nHTTP/1.1 500 X\r\n\r\n")
			client.send(get("/b"))
			server.send(reply(200, ""))
		}, "GET /a 429(?), GET /b 200, !body-gap"},
		{"a pipelined response", func(w *wire, client, server *peer) {
			client.send(get("/a"), get("/b"))
			w.lose(func() { server.send(reply(429, "")) })
			client.send(get("/c"))
			server.send(reply(500, ""), reply(200, ""))
			client.send(get("/d"))
			server.send(reply(201, ""))
		}, "GET /a lost, GET /b lost, GET /c lost, GET /d 201, !gap"},
		{"a pipelined request", func(w *wire, client, server *peer) {
			client.send(get("/a"))
			server.send(reply(200, ""))
			w.lose(func() { client.send(get("/b")) })
			client.send(get("/c"))
			server.send(reply(429, ""), reply(201, ""))
		}, "GET /a 200, GET /c lost, !gap"},
		{"the end of a head, to the snap length", func(w *wire, client, server *peer) {
			client.send(get("/a"))
			server.send(reply(429, ""))
			w.packets[4].Cut = 10
			client.send(get("/b"))
			server.send(reply(200, ""))
		}, "GET /a lost, GET /b 200, !short-packets, !gap"},
	})
}

func TestHandshakes(t *testing.T) {
	// answerAgain is a second SYN-ACK, which starts the server's numbers elsewhere.
	answerAgain := func(w *wire, shift uint32, place int) {
		again := w.packets[1]
		again.Seq += shift
		w.packets = slices.Insert(w.packets, place, again)
	}
	for _, shift := range []uint32{1 << 24, 1 << 31, 1<<32 - 1<<24} {
		for name, place := range map[string]int{"first": 1, "second": 2, "after the request": 4} {
			checkConversations(t, []conversation{{"an unused SYN-ACK comes " + name, func(w *wire, client, server *peer) {
				client.send(get("/a"))
				server.send(reply(429, ""))
				server.close()
				answerAgain(w, shift, place)
			}, "GET /a 429"}})
		}
	}
	checkConversations(t, []conversation{{"a connection joined midway, then its ports again without the SYN", func(w *wire, client, server *peer) {
		client.send(get("/a"))
		server.send(reply(429, ""))
		w.wait(time.Minute)
		client.Next, server.Next = client.Next+1<<24, server.Next+1<<24
		server.emit(netwrite.SYN|netwrite.ACK, "")
		client.send(get("/b"))
		server.send(reply(200, ""))
		w.packets = w.packets[3:]
	}, "GET /a 429, GET /b 200"}})
	for lost, name := range []string{"SYN", "SYN-ACK", "ACK"} {
		checkConversations(t, []conversation{{"without the " + name, func(w *wire, client, server *peer) {
			client.send(get("/a"))
			server.send(reply(429, ""))
			w.packets = slices.Delete(w.packets, lost, lost+1)
		}, "GET /a 429"}})
	}
}

func TestJoiningMidway(t *testing.T) {
	checkConversations(t, []conversation{
		{"inside a response", func(w *wire, client, server *peer) {
			w.packets = nil
			server.send("the end of some long response body")
			client.send(get("/a"))
			server.send(reply(200, ""))
		}, "GET /a 200, !gap"},
		{"before a response", func(w *wire, client, server *peer) {
			w.packets = nil
			server.send(reply(429, ""))
			client.send(get("/a"))
			server.send(reply(200, ""))
		}, "GET /a 200, !orphan-response"},
		{"with the server on the higher port", func(w *wire, _, _ *peer) {
			client, server := w.join("10.0.0.1:1024", "10.0.0.2:50000")
			client.send("GET / HTTP/1.0\r\n\r\n")
			server.send(reply(200, ""))
		}, "GET http://10.0.0.2:50000/ 200"},
		{"at a keep-alive probe", func(w *wire, client, server *peer) {
			w.packets = nil
			client.send("\x00", get("/a"))
			server.send(reply(200, ""))
		}, "GET /a 200"},
		{"inside TLS", func(w *wire, client, _ *peer) {
			w.packets = nil
			client.send("\x17\x03\x03\x00\x20" + strings.Repeat("x", 32))
		}, "!undecryptable"},
		{"inside HTTP/2", func(w *wire, client, _ *peer) {
			w.packets = nil
			client.send("\x00\x00\x03\x01\x05\x00\x00\x00\x07\x82\x86\x84")
		}, "!undecoded"},
		{"with no message in sight", func(w *wire, _, server *peer) {
			w.packets = nil
			server.send("the middle of some endless download")
		}, "!undecoded"},
	})
}
