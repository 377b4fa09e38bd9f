package har

import (
	"errors"
	"io"
	"sync"
)

const (
	// blockSize lets the blocks in flight stay in the processor's cache.
	blockSize  = 256 << 10
	blockCount = 4
)

// spareBlocks saves a folder of small files from clearing new blocks for each.
var spareBlocks = sync.Pool{New: func() any { return new([blockSize]byte) }}

// A blockReader reads ahead on a goroutine of its own, which thereby also does
// any decompression and text decoding.
type blockReader struct {
	full, empty chan []byte
	quit        chan struct{}
	// err and borrowed are set before full is closed.
	err      error
	borrowed []*[blockSize]byte

	current []byte
	// failed says that next has returned an error other than the end of input.
	failed bool
}

func readAhead(r io.Reader) *blockReader {
	b := &blockReader{full: make(chan []byte, blockCount), empty: make(chan []byte, blockCount), quit: make(chan struct{})}
	for range blockCount {
		b.empty <- nil // Borrowed on first use, for the sake of small files.
	}
	go b.fill(r)
	return b
}

func (b *blockReader) fill(r io.Reader) {
	defer close(b.full)
	for b.err == nil {
		select {
		case <-b.quit:
			return
		case block := <-b.empty:
			if block == nil {
				b.borrowed = append(b.borrowed, spareBlocks.Get().(*[blockSize]byte))
				block = b.borrowed[len(b.borrowed)-1][:0]
			}
			// io.ReadFull would confuse a cut-off gzip stream with a short last block.
			for len(block) < blockSize && b.err == nil {
				var n int
				n, b.err = r.Read(block[len(block):blockSize])
				block = block[:len(block)+n]
			}
			b.full <- block
		}
	}
}

// next is a jsonscan.Source.
func (b *blockReader) next() ([]byte, error) {
	if b.current != nil {
		b.empty <- b.current[:0]
	}
	var open bool
	if b.current, open = <-b.full; !open {
		b.failed = !errors.Is(b.err, io.EOF)
		return nil, b.err
	}
	return b.current, nil
}

// stop returns once the input is no longer in use.
func (b *blockReader) stop() {
	close(b.quit)
	for open := true; open; {
		_, open = <-b.full
	}
	for _, block := range b.borrowed {
		spareBlocks.Put(block)
	}
}
