package proxy

import (
	"bytes"
	"errors"
	"io"
	"mime"
	"net/http"
	"strings"
	"sync"
	"time"

	"retrylint/proxy/replay"
	"retrylint/timeline"
)

const (
	// maxPreview is the largest request body that is read before deciding on it.
	maxPreview = replay.MaxRequestBody
	// uploadPause is how long a request's body may stall before we go on without it.
	uploadPause = time.Second
	// streamPause is how long a body of unknown length may take before it counts
	// as one side of a conversation, which will not end until it is answered.
	streamPause = 500 * time.Millisecond
	// leastProgress is the most that such a conversation sends in an uploadPause.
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

// preview returns a small document whole, and leaves it to be read again. Of
// anything else it gives only the size, so that streams are not held up.
func (u *upload) preview(r *http.Request) (timeline.Body, error) {
	unseen := timeline.Body{Size: max(u.declared, 0), Missing: true}
	if u.declared == 0 {
		return timeline.Body{}, nil
	}
	if u.declared > maxPreview || !isDocument(r) {
		return unseen, nil
	}
	u.await()
	data, whole, err := u.readAhead()
	if err != nil {
		_, _ = io.Copy(io.Discard, u) // This records how far the client got.
		return unseen, err
	}
	if !whole {
		return unseen, nil
	}
	u.inMemory = len(data) <= maxPreview
	var decoded timeline.BodyRecorder
	decoded.Start(timeline.BodyPlan{Keep: maxPreview}, r.Header.Get("Content-Encoding"))
	_, _ = decoded.Write(data)
	return decoded.Finish(), nil
}

// readAhead reads until the body ends or passes maxPreview, unless it keeps us waiting.
func (u *upload) readAhead() (data []byte, whole bool, err error) {
	source, size, patience := u.source, u.declared, uploadPause
	if u.declared < 0 {
		size, patience = 16<<10, streamPause
	}
	timer := time.NewTimer(patience)
	defer timer.Stop()
	for err == nil && len(data) <= maxPreview {
		next := startRead(source, size)
		select {
		case <-next.done:
			data, err = append(data, next.data...), next.err
		case <-timer.C:
			u.source = io.MultiReader(bytes.NewReader(data), next, source)
			return nil, false, nil
		}
		if u.declared > 0 {
			// It has begun, so it will end without an answer.
			timer.Stop()
			size = max(u.declared-int64(len(data)), 1)
			size = min(size, 64<<10)
		}
	}
	u.source = io.MultiReader(bytes.NewReader(data), &pendingRead{err: err}, source)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return data, true, err
}

// A pendingRead is one Read that we may stop waiting for. A deadline would end
// the request.
type pendingRead struct {
	done chan struct{}
	data []byte
	err  error
}

func startRead(source io.Reader, size int64) *pendingRead {
	r := &pendingRead{done: make(chan struct{}), data: make([]byte, size)}
	go func() {
		defer close(r.done)
		var n int
		n, r.err = source.Read(r.data)
		r.data = r.data[:n]
	}()
	return r
}

// Read gives what the one Read did.
func (r *pendingRead) Read(p []byte) (int, error) {
	if r.done != nil {
		<-r.done
	}
	n := copy(p, r.data)
	if r.data = r.data[n:]; n > 0 || len(p) == 0 {
		return n, nil
	}
	if r.err != nil {
		return 0, r.err
	}
	return 0, io.EOF
}

// isDocument reports whether a body is of a kind that says what a request does.
func isDocument(r *http.Request) bool {
	kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	switch kind {
	case "application/json", "application/graphql", "application/x-www-form-urlencoded":
		return true
	}
	return r.ContentLength > 0 && (kind == "" || strings.HasPrefix(kind, "text/") || strings.Contains(kind, "json") || strings.HasSuffix(kind, "xml"))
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
