package timeline

import "net/http"

// IsRefusedConnect reports whether this is no exchange, but a connection that
// the server refused before any request could be sent. A packet capture gives
// one as a CONNECT to the server.
func (e *Exchange) IsRefusedConnect() bool {
	return e.Outcome == Refused && e.Request.Method == http.MethodConnect && e.Sent != 0
}
