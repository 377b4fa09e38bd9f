package timeline

import (
	"unsafe"

	"github.com/cespare/xxhash/v2"
)

// A Body is as much of a message body as the BodyPolicy asked for.
type Body struct {
	// Data is the kept part, with transfer and content encodings undone.
	Data []byte
	// Size is the whole body's length as it travelled, or as it was declared
	// when Missing. It is 0 for no body, and may be 0 for an unknown length.
	Size int64
	// Rest is a digest of what did not fit in Data, if the plan asked for one.
	Rest uint64
	// Cut says that the body is longer than Data.
	Cut bool
	// Missing says that there was a body that the input does not hold in full.
	Missing bool
	// TailLost says that a compressed body was too long to reach its end.
	TailLost bool
	// End is set if the plan was for a Stream.
	End StreamEnd
}

// Text returns the data without copying it, since a body is never written to once it
// is finished. Whoever keeps a part of the text keeps the whole.
func (b *Body) Text() string { return unsafe.String(unsafe.SliceData(b.Data), len(b.Data)) }

// A BodyPlan says what to keep of one body. The zero plan keeps nothing, and
// for a response lets the reader deliver the exchange as soon as the head is in.
type BodyPlan struct {
	// Keep is the most bytes to keep.
	Keep int
	// Tail keeps the end of the body, not its start.
	Tail bool
	// Digest hashes what is not kept into Body.Rest.
	Digest bool
	// Stream waits for the end only for StreamWatch, and records it in Body.End.
	Stream bool
	// Socket says that the stream is a WebSocket, whose frames go both ways.
	Socket bool
}

// A BodyPolicy tells readers which bodies matter, so that they know no API.
// It is called once the message's head is known, and from any goroutine.
type BodyPolicy interface {
	RequestBody(*Request) BodyPlan
	// ResponseBody may find the request's body still empty. Trailers are read
	// only when the plan keeps something.
	ResponseBody(*Request, *Response) BodyPlan
}

// A BodyRecorder carries out a BodyPlan on a body that arrives in pieces.
type BodyRecorder struct {
	plan     BodyPlan
	encoding string
	body     Body
	rest     *xxhash.Digest
}

// Start begins a body. Pass the message's Content-Encoding, or "" if the
// bytes are already decoded.
func (r *BodyRecorder) Start(plan BodyPlan, contentEncoding string) {
	if contentEncoding == "identity" {
		contentEncoding = ""
	}
	*r = BodyRecorder{plan: plan, encoding: contentEncoding}
}

// Write records the next piece, copying what it keeps. It never fails.
func (r *BodyRecorder) Write(piece []byte) (int, error) {
	r.body.Size += int64(len(piece))
	switch {
	case r.plan.Keep == 0 && !r.plan.Digest:
		r.body.Cut = r.body.Size > 0
	case r.plan.Tail && r.encoding == "":
		r.keepTail(piece)
	case !r.body.Missing:
		r.keepStart(piece)
	}
	return len(piece), nil
}

// Lose records that n bytes of the body are not in the input; 0 is an
// unknown amount.
func (r *BodyRecorder) Lose(n int64) {
	r.body.Size += n
	r.body.Missing = true
}

// Finish returns the body. The recorder needs Start before its next use.
func (r *BodyRecorder) Finish() Body {
	body := r.body
	if r.rest != nil {
		body.Rest = r.rest.Sum64()
	}
	if r.encoding != "" && len(body.Data) > 0 {
		body = decode(body, r.encoding, r.plan)
	} else if extra := len(body.Data) - r.plan.Keep; extra > 0 {
		body.Data, body.Cut = body.Data[extra:], true
	}
	*r = BodyRecorder{}
	return body
}

func (r *BodyRecorder) keepStart(piece []byte) {
	limit := r.plan.Keep
	if r.plan.Tail {
		// The end of a compressed stream can only be reached from its start.
		limit = maxCompressedStream
	}
	kept := min(len(piece), limit-len(r.body.Data))
	r.body.Data = append(r.body.Data, piece[:kept]...)
	if kept == len(piece) {
		return
	}
	r.body.Cut = true
	if r.plan.Digest {
		if r.rest == nil {
			r.rest = xxhash.New()
		}
		_, _ = r.rest.Write(piece[kept:])
	}
}

// keepTail lets the buffer reach twice the plan before it slides, so that
// each byte is moved once at most.
func (r *BodyRecorder) keepTail(piece []byte) {
	keep, data := r.plan.Keep, r.body.Data
	if len(piece) >= keep {
		data, piece = data[:0], piece[len(piece)-keep:]
	} else if len(data)+len(piece) > 2*keep {
		data = append(data[:0], data[len(data)-keep:]...)
	}
	data = append(data, piece...)
	r.body.Data, r.body.Cut = data, r.body.Size > int64(len(data))
}

// Buffered returns the memory that the recorder holds.
func (r *BodyRecorder) Buffered() int { return cap(r.body.Data) }
