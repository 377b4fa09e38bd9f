package timeline

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

const (
	// maxCompressedStream is how much of a compressed event stream is held in
	// order to read its end.
	maxCompressedStream = 1 << 20
	// maxDecoded stops a decompression bomb.
	maxDecoded = 16 << 20
	// maxZstdWindow is the most that RFC 9659 lets an HTTP sender use.
	maxZstdWindow = 8 << 20
)

var gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}

// decode undoes a content encoding as far as the kept bytes allow. Bytes that
// are not in that encoding at all stay as they are: exporters often store a
// decoded body beside the original header.
func decode(body Body, encoding string, plan BodyPlan) Body {
	var plain BodyRecorder
	plain.Start(plan, "")
	limit := int64(maxDecoded)
	if !plan.Tail && !plan.Digest {
		limit = int64(plan.Keep) + 1
	}
	err := decompress(body.Data, encoding, func(r io.Reader) error {
		_, err := io.CopyBuffer(&plain, io.LimitReader(r, limit), make([]byte, min(4*len(body.Data)+512, 32<<10)))
		return err
	})
	if err != nil && plain.body.Size == 0 {
		_, _ = plain.Write(body.Data)
	}
	decoded := plain.Finish()
	body.TailLost = plan.Tail && (body.Cut || decoded.Size == limit)
	body.Data, body.Cut, body.Rest = decoded.Data, body.Cut || decoded.Cut, body.Rest^decoded.Rest
	return body
}

func decompress(data []byte, encoding string, read func(io.Reader) error) error {
	source := bytes.NewReader(data)
	switch strings.ToLower(encoding) {
	case "gzip", "x-gzip":
		r := gzipReaders.Get().(*gzip.Reader)
		defer gzipReaders.Put(r)
		if err := r.Reset(source); err != nil {
			return err
		}
		return read(r)
	case "deflate":
		if r, err := zlib.NewReader(source); err == nil {
			return read(r)
		}
		// RFC 9110 notes that some servers leave out the zlib wrapper.
		return read(flate.NewReader(bytes.NewReader(data)))
	case "br":
		return read(brotli.NewReader(source))
	case "zstd":
		r, err := zstd.NewReader(source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return err
		}
		defer r.Close()
		return read(r)
	}
	return errors.ErrUnsupported
}
