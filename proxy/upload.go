package proxy

import (
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	"retrylint/timeline"
)

const (
	// uploadPause is how long a request's body may stall before we go on without it.
	uploadPause = time.Second
	// leastProgress is what a body of unknown length must send in an uploadPause
	// to count as an upload, and not as a conversation.
	leastProgress = 4 << 10
)

// An upload is a request body that is recorded as it is read. The transport
// may still be reading when the response arrives, hence the lock.
type upload struct {
	source io.Reader
	// declared is the Content-Length, or -1.
	declared int64
	// inMemory says that reading cannot block.
	inMemory bool
	drained  bool

	mu       sync.Mutex
	recorder timeline.BodyRecorder
	read     int64
	ended    bool
	// awaited is when we first asked for the body, and broken says that the client hung up instead.
	awaited time.Time
	broken  bool
	// finished is the body once it has been asked for.
	finished *timeline.Body
}

func newUpload(r *http.Request, plan timeline.BodyPlan) *upload {
	u := &upload{source: r.Body, declared: r.ContentLength, ended: r.ContentLength == 0, inMemory: r.ContentLength == 0}
	u.recorder.Start(plan, r.Header.Get("Content-Encoding"))
	return u
}

func (u *upload) Read(p []byte) (int, error) {
	u.await()
	n, err := u.source.Read(p)
	u.mu.Lock()
	defer u.mu.Unlock()
	_, _ = u.recorder.Write(p[:n])
	u.read += int64(n)
	u.ended = u.ended || errors.Is(err, io.EOF) || u.read == u.declared
	u.broken = err != nil && !u.ended
	return n, err
}

// await starts the clock on the body, and returns how much has been read.
func (u *upload) await() int64 {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.awaited.IsZero() {
		u.awaited = time.Now()
	}
	return u.read
}

// drain reads the body of a request that goes no further. Its digest tells one
// call from another, and many clients read no answer until it is sent.
func (u *upload) drain(w http.ResponseWriter) {
	if u.drained {
		return
	}
	u.drained = true
	if u.inMemory {
		_, _ = io.Copy(io.Discard, u)
		return
	}
	if u.isWithheld() {
		answerEarly(w)
		return
	}
	before := u.await()
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, _ = io.Copy(io.Discard, u)
	}()
	ticker := time.NewTicker(uploadPause)
	defer ticker.Stop()
	for {
		select {
		case <-done:
			return
		case <-ticker.C:
			now := u.await()
			if now == before || u.declared < 0 && now-before < leastProgress {
				answerEarly(w)
				return
			}
			before = now
		}
	}
}

// answerEarly keeps net/http from waiting for the rest of an HTTP/1 body.
func answerEarly(w http.ResponseWriter) {
	if _, isHTTP1 := w.(http.Hijacker); isHTTP1 {
		w.Header().Set("Connection", "close")
	}
}

// isWithheld reports whether the client declared a body and sent none of it.
func (u *upload) isWithheld() bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.declared > 0 && u.read == 0 && (u.broken || !u.awaited.IsZero() && time.Since(u.awaited) >= uploadPause)
}

// finish returns what has been read.
func (u *upload) finish() timeline.Body {
	if u.isWithheld() {
		return timeline.Body{}
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.finished == nil {
		if !u.ended {
			u.recorder.Lose(max(u.declared-u.read, 0))
		}
		u.finished = new(u.recorder.Finish())
	}
	return *u.finished
}
