package tls

import "sync"

// A recordBuffer holds any record. Pooling them lets idle connections hold none.
type recordBuffer [headerSize + maxPayload]byte

// minPooled is the size below which a buffer of its own wastes less.
const minPooled = 4096

var recordBuffers = sync.Pool{New: func() any { return new(recordBuffer) }}

func borrowBuffer(size int) []byte {
	if size < minPooled {
		return make([]byte, 0, size)
	}
	return recordBuffers.Get().(*recordBuffer)[:0]
}

func returnBuffer(b []byte) {
	if cap(b) == len(recordBuffer{}) {
		recordBuffers.Put((*recordBuffer)(b[:cap(b)]))
	}
}
