package proxy

import (
	"bytes"
	"errors"
	"io"
	"mime"
	"net/http"
	"strings"
	"time"

	"retrylint/timeline"
)

const (
	// maxPreview is the largest request body that is read before deciding on it.
	maxPreview = 1 << 20
	// streamPause is how long a body of unknown length may take before it counts
	// as one side of a conversation, which will not end until it is answered.
	streamPause = 500 * time.Millisecond
)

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
			size = min(max(u.declared-int64(len(data)), 1), 64<<10)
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
