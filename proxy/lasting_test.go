package proxy

import (
	"fmt"
	"io"
	"net/http"
	"testing"

	"retrylint/timeline"
)

func TestWhoEndedAStreamIsRecorded(t *testing.T) {
	const (
		grant  = "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n"
		hello  = "\x81\x02hi"
		stream = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n:\n\r\n"
	)
	for name, c := range map[string]struct {
		serverSays, clientSays string
		want                   timeline.StreamEnd
	}{
		"the server's close frame": {grant + hello + "\x88\x00", "", timeline.EndedByServer},
		"the client's close frame": {grant + hello, "\x88\x80mask", timeline.EndedByClient},
		"the client's hang-up":     {grant + hello, "", timeline.EndedByClient},
		"a stream that ends":       {stream + "0\r\n\r\n", "", timeline.EndedByServer},
		"a stream that is left":    {stream, "", timeline.EndedByClient},
	} {
		origin, options := newOrigin(t, func(w http.ResponseWriter, _ *http.Request) {
			conn, buffered, _ := http.NewResponseController(w).Hijack()
			defer conn.Close()
			fmt.Fprint(conn, c.serverSays)
			_, _ = io.Copy(io.Discard, buffered)
		})
		r := newRig(t, options)
		request, _ := http.NewRequest(http.MethodGet, origin.URL, nil)
		request.Header = http.Header{"Connection": {"Upgrade"}, "Upgrade": {"websocket"}}
		response, err := r.transport.RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		if socket, isSocket := response.Body.(io.Writer); isSocket {
			_, _ = io.ReadFull(response.Body, make([]byte, len(c.serverSays)-len(grant)))
			fmt.Fprint(socket, c.clientSays)
		} else if c.want == timeline.EndedByServer {
			_, _ = io.Copy(io.Discard, response.Body)
		} else {
			_, _ = io.ReadFull(response.Body, make([]byte, 2))
		}
		response.Body.Close()
		r.finish()
		body := r.exchanges[0].Response.Body
		equal(t, name, fmt.Sprint(len(r.exchanges), body.End, body.Size), fmt.Sprint(1, c.want, 2))
	}
}
