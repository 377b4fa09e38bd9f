package proxy

import (
	"context"
	"crypto/sha1"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"strings"
	"time"

	"retrylint/proxy/fault"
	"retrylint/proxy/mockapi"
	"retrylint/timeline"
)

// drop never returns: it resets the connection once the request has arrived.
func (t *transaction) drop() {
	t.record.upload.drain(t.w)
	t.awaitLatency()
	t.record.fail(timeline.Dropped)
	socket := connectionOf(t.r).socket
	if tcp, isTCP := socket.(*net.TCPConn); isTCP {
		_ = tcp.SetLinger(0)
	}
	_ = socket.Close()
	panic(http.ErrAbortHandler)
}

// openStream accepts an event stream or a WebSocket, and sends nothing on it. It
// hangs up at once, or stays until the client goes.
func (t *transaction) openStream(end timeline.StreamEnd) {
	if !(fault.Request{Request: &t.record.Request}).IsWebSocket() {
		header := http.Header{"Content-Type": {"text/event-stream"}, "Cache-Control": {"no-store"}}
		t.sendStream(mockapi.Reply{Status: http.StatusOK, Header: header}, end)
		return
	}
	header := acceptSocket(t.r.Header)
	t.sendHead(http.StatusSwitchingProtocols, header)
	conn, buffer, err := http.NewResponseController(t.w).Hijack()
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	defer conn.Close()
	defer context.AfterFunc(t.server.closing, func() { _ = conn.Close() })()
	t.record.endStream(end)
	t.record.deliver()
	fmt.Fprint(buffer, "HTTP/1.1 101 Switching Protocols\r\n")
	_ = header.Write(buffer)
	fmt.Fprint(buffer, "\r\n")
	_ = buffer.Flush()
	if end == timeline.StillOpen {
		awaitClose(buffer)
	}
	fmt.Fprint(conn, closeFrame)
	// Closing with the client's frames unread would reset the connection.
	_ = conn.SetReadDeadline(time.Now().Add(fault.Latency))
	awaitClose(buffer)
}

// awaitClose discards what a WebSocket's client sends, until it closes or is gone.
func awaitClose(client io.Reader) {
	var socket timeline.Socket
	buffer := buffers.Get()
	defer buffers.Put(buffer)
	for {
		if n, err := client.Read(buffer); socket.FromClient(buffer[:n]) || err != nil {
			return
		}
	}
}

// closeFrame ends a WebSocket with 1001, "going away" (RFC 6455, section 7.4.1).
const closeFrame = "\x88\x02\x03\xe9"

// acceptSocket writes the server's side of the handshake of RFC 6455, section 4.2.2.
func acceptSocket(request http.Header) http.Header {
	digest := sha1.Sum([]byte(request.Get("Sec-WebSocket-Key") + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"))
	header := http.Header{"Upgrade": {"websocket"}, "Connection": {"Upgrade"}}
	header.Set("Sec-WebSocket-Accept", base64.StdEncoding.EncodeToString(digest[:]))
	if protocol, _, _ := strings.Cut(request.Get("Sec-WebSocket-Protocol"), ","); protocol != "" {
		header.Set("Sec-WebSocket-Protocol", strings.TrimSpace(protocol))
	}
	return header
}

// sendStream answers with a body of no stated length.
func (t *transaction) sendStream(reply mockapi.Reply, end timeline.StreamEnd) {
	t.record.upload.drain(t.w)
	header := t.w.Header()
	maps.Copy(header, reply.Header)
	header.Del("Content-Length")
	if origin := t.r.Header.Get("Origin"); origin != "" {
		t.showToPage(origin)
	}
	t.sendHead(reply.Status, header)
	t.record.Response.Body = timeline.Body{Size: int64(len(reply.Body)), Cut: len(reply.Body) > 0}
	t.record.endStream(end)
	t.record.deliver()
	t.w.WriteHeader(reply.Status)
	_, _ = t.w.Write(reply.Body)
	_ = http.NewResponseController(t.w).Flush()
	if end == timeline.StillOpen {
		<-t.r.Context().Done()
	}
}
