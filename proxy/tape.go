package proxy

import (
	"errors"
	"io"
	"net/http"

	"retrylint/provider"
	"retrylint/proxy/mockapi"
	"retrylint/proxy/replay"
)

// keep adds an answer to the recording, if there is one.
func (t *transaction) keep(reply mockapi.Reply, open bool) {
	if recording := t.server.options.Record; recording != nil && t.watched {
		reply.Header = reply.Header.Clone()
		if !t.forwarded {
			t.record.upload.drain(t.w)
		}
		recording.Add(&replay.Answer{Request: t.record.Request, Whole: t.record.upload.finish(), Sent: t.record.Sent, Reply: reply, Open: open})
	}
}

// tape has a server's answer kept once it has gone by. The messages of a socket
// cannot be given again.
func (t *transaction) tape(response *http.Response) {
	if t.server.options.Record != nil && t.watched && response.StatusCode != http.StatusSwitchingProtocols {
		t.forwarded = true
		response.Body = &taped{ReadCloser: response.Body, t: t, response: response, header: response.Header.Clone()}
	}
}

// A taped is a response body that is copied as it is read.
type taped struct {
	io.ReadCloser
	t        *transaction
	response *http.Response
	header   http.Header
	body     []byte
	kept     bool
}

func (b *taped) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if len(b.body) <= replay.MaxBody {
		b.body = append(b.body, p[:n]...)
	}
	if errors.Is(err, io.EOF) {
		b.keep(false)
	}
	return n, err
}

// Close comes first if the client has gone, having all that it wanted or not.
func (b *taped) Close() error {
	whole := int64(len(b.body)) == b.response.ContentLength || b.t.r.Method == http.MethodHead
	endless := provider.IsEventStream(b.header.Get("Content-Type")) || provider.ChannelOf(&b.t.record.Request) == provider.Watch
	if whole || endless {
		b.keep(!whole)
	}
	return b.ReadCloser.Close()
}

func (b *taped) keep(open bool) {
	if b.kept {
		return
	}
	b.kept = true
	for name, values := range b.response.Trailer {
		b.header[http.TrailerPrefix+name] = values
	}
	b.t.keep(mockapi.Reply{Status: b.response.StatusCode, Header: b.header, Body: b.body}, open)
}
