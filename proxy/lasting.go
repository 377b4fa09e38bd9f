package proxy

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"retrylint/timeline"
)

// A lasting is the body of a stream or socket. It delivers its exchange when
// either side ends it, or when it has lasted. A socket is read and written on
// two goroutines, and the timer has a third, hence the lock.
type lasting struct {
	io.ReadCloser
	request *http.Request
	timer   *time.Timer

	mu     sync.Mutex
	record *record
	body   timeline.BodyRecorder
	// socket is nil for a stream that goes one way.
	socket *timeline.Socket
}

// watchStream returns the body to pass on in place of the server's.
func (t *transaction) watchStream(response *http.Response, plan timeline.BodyPlan) io.ReadCloser {
	l := &lasting{ReadCloser: response.Body, request: t.r, record: &t.record}
	l.body.Start(plan, response.Header.Get("Content-Encoding"))
	t.record.stream = l
	l.mu.Lock()
	defer l.mu.Unlock()
	l.timer = time.AfterFunc(timeline.StreamWatch, func() { l.end(timeline.StillOpen) })
	if server, twoWay := response.Body.(io.Writer); twoWay && plan.Socket {
		l.socket = new(timeline.Socket)
		return lastingSocket{l, server}
	}
	return l
}

func (l *lasting) Read(p []byte) (int, error) {
	n, err := l.ReadCloser.Read(p)
	l.mu.Lock()
	closes := l.socket != nil && l.socket.FromServer(p[:n])
	_, _ = l.body.Write(p[:n])
	l.mu.Unlock()
	if closes || err != nil && l.request.Context().Err() == nil {
		l.end(timeline.EndedByServer)
	}
	return n, err
}

// Close comes before the server's end only if the client has gone.
func (l *lasting) Close() error {
	l.end(timeline.EndedByClient)
	return l.ReadCloser.Close()
}

func (l *lasting) end(end timeline.StreamEnd) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.record == nil {
		return
	}
	l.timer.Stop()
	body := l.body.Finish()
	if l.socket != nil {
		body = l.socket.Body()
	}
	l.record.Response.Body = body
	l.record.endStream(end)
	l.record.deliver()
	l.record = nil
}

// endStream notes that a response planned as a stream is over, or has lasted.
func (rec *record) endStream(end timeline.StreamEnd) {
	rec.Response.Body.End, rec.Finished = end, rec.recorder.now()
}

// A lastingSocket also sees what the client sends.
type lastingSocket struct {
	*lasting
	server io.Writer
}

func (s lastingSocket) Write(p []byte) (int, error) {
	s.mu.Lock()
	closes := s.socket.FromClient(p)
	s.mu.Unlock()
	if closes {
		s.end(timeline.EndedByClient)
	}
	return s.server.Write(p)
}

// CloseWrite is called when the client has closed its side of the connection.
func (s lastingSocket) CloseWrite() error {
	s.end(timeline.EndedByClient)
	if server, ok := s.server.(interface{ CloseWrite() error }); ok {
		return server.CloseWrite()
	}
	return s.Close()
}

// An upgrader closes the connection that it hands over once the request is
// cancelled. The server no longer does, and a client that stayed silent after
// its peer's close would keep the proxy from stopping.
type upgrader struct {
	http.ResponseWriter
	request *http.Request
}

func (u upgrader) Unwrap() http.ResponseWriter { return u.ResponseWriter }

func (u upgrader) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffered, err := http.NewResponseController(u.ResponseWriter).Hijack()
	if err == nil {
		context.AfterFunc(u.request.Context(), func() { _ = conn.Close() })
	}
	return conn, buffered, err
}
