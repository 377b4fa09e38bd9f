package proxy

import (
	"errors"
	"io"
	"net/http"
	"sync"

	"retrylint/timeline"
)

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
