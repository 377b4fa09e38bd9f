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

	"retrylint/timeline"
)

const (
	// maxPreview is the largest request body that is read before deciding on it.
	maxPreview = 1 << 20
	// uploadPause is how long a refused request's body may stall before we
	// answer without its end, as a two-way stream needs.
	uploadPause = time.Second
)

// An upload is a request body that is recorded as it is read. The transport
// may still be reading when the response arrives, hence the lock.
type upload struct {
	source io.Reader
	// declared is the Content-Length, or -1.
	declared int64

	mu       sync.Mutex
	recorder timeline.BodyRecorder
	read     int64
	ended    bool
}

func newUpload(r *http.Request, plan timeline.BodyPlan) *upload {
	u := &upload{source: r.Body, declared: r.ContentLength, ended: r.ContentLength == 0}
	u.recorder.Start(plan, r.Header.Get("Content-Encoding"))
	return u
}

func (u *upload) Read(p []byte) (int, error) {
	n, err := u.source.Read(p)
	u.mu.Lock()
	defer u.mu.Unlock()
	_, _ = u.recorder.Write(p[:n])
	u.read += int64(n)
	u.ended = u.ended || errors.Is(err, io.EOF) || u.read == u.declared
	return n, err
}

// preview returns a small document whole, and leaves it to be read again. Of
// anything else it gives only the size, so that streams are not held up.
func (u *upload) preview(r *http.Request) (timeline.Body, error) {
	if u.declared == 0 {
		return timeline.Body{}, nil
	}
	if u.declared > maxPreview || !isDocument(r) {
		return timeline.Body{Size: max(u.declared, 0), Missing: true}, nil
	}
	data, err := io.ReadAll(io.LimitReader(u.source, maxPreview+1))
	u.source = io.MultiReader(bytes.NewReader(data), u.source)

	var decoded timeline.BodyRecorder
	decoded.Start(timeline.BodyPlan{Keep: maxPreview}, r.Header.Get("Content-Encoding"))
	_, _ = decoded.Write(data)
	return decoded.Finish(), err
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
	if u.declared == 0 {
		return
	}
	control := http.NewResponseController(w)
	buffer := buffers.Get()
	defer buffers.Put(buffer)
	var err error
	for err == nil {
		_ = control.SetReadDeadline(time.Now().Add(uploadPause))
		_, err = u.Read(buffer)
	}
	if errors.Is(err, io.EOF) {
		_ = control.SetReadDeadline(time.Time{})
	}
}

// finish returns what has been read.
func (u *upload) finish() timeline.Body {
	u.mu.Lock()
	defer u.mu.Unlock()
	if !u.ended {
		u.recorder.Lose(max(u.declared-u.read, 0))
	}
	return u.recorder.Finish()
}

// A download is a response body that delivers its exchange when it ends.
type download struct {
	io.ReadCloser
	response *http.Response
	record   *record
	recorder timeline.BodyRecorder
}

func (d *download) Read(p []byte) (int, error) {
	n, err := d.ReadCloser.Read(p)
	if n > 0 {
		// Clients stop at an error event, though the stream may stay open.
		d.record.Finished = d.record.recorder.now()
		_, _ = d.recorder.Write(p[:n])
	}
	if errors.Is(err, io.EOF) {
		d.finish()
	}
	return n, err
}

func (d *download) Close() error {
	if d.record.place != nil {
		d.recorder.Lose(0)
		d.finish()
	}
	return d.ReadCloser.Close()
}

func (d *download) finish() {
	d.record.Response.Body = d.recorder.Finish()
	d.record.Response.Trailer = convertHeader(d.response.Trailer)
	d.record.deliver()
}

// A bufferPool is an httputil.BufferPool.
type bufferPool struct{ pool sync.Pool }

type copyBuffer = [32 << 10]byte

var buffers = &bufferPool{sync.Pool{New: func() any { return new(copyBuffer) }}}

func (b *bufferPool) Get() []byte       { return b.pool.Get().(*copyBuffer)[:] }
func (b *bufferPool) Put(buffer []byte) { b.pool.Put((*copyBuffer)(buffer)) }
