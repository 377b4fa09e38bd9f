package hpack

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/net/http2/hpack"
)

func decode(d *Decoder, block []byte) (fields []Field, err error) {
	err = d.Decode(block, func(name, value string) { fields = append(fields, Field{name, value}) })
	return fields, err
}

func TestReadsWhatAnEncoderWrites(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var block bytes.Buffer
	encoder, decoder := hpack.NewEncoder(&block), NewDecoder()
	for round := range 2000 {
		for range random.IntN(20) / 9 {
			encoder.SetMaxDynamicTableSize(random.Uint32N(4096))
		}
		block.Reset()
		var want []Field
		for range 1 + random.IntN(8) {
			// A long run of a short code makes the encoder choose Huffman coding.
			f := Field{fmt.Sprint("x-", random.IntN(5)), string(append(bytes.Repeat([]byte("a"), random.IntN(4)*70), byte(random.Uint32())))}
			if random.IntN(3) == 0 {
				f = staticTable()[random.IntN(staticEntries)]
			}
			_ = encoder.WriteField(hpack.HeaderField{Name: f.Name, Value: f.Value, Sensitive: random.IntN(9) == 0})
			want = append(want, f)
		}
		if got, err := decode(decoder, block.Bytes()); err != nil || !slices.Equal(got, want) {
			t.Fatalf("block %d: got %q and error %v, want %q", round, got, err, want)
		}
	}
}

// FuzzDecoder checks that x/net's decoder agrees on every block that it takes.
func FuzzDecoder(f *testing.F) {
	for _, blocks := range [][2]string{
		{"828684418cf1e3c2e5f23a6ba0ab90f4ff", "828684be5886a8eb10649cbf"}, // RFC 7541, C.4
		{"80", ""}, {"be", ""}, {"8220", ""}, {"0181ff", ""}, {"018100", ""}, {"0184ffffffff", ""}, {"0105ab", ""},
	} {
		first, _ := hex.DecodeString(blocks[0])
		second, _ := hex.DecodeString(blocks[1])
		f.Add(first, second)
	}
	f.Fuzz(func(t *testing.T, first, second []byte) {
		ours, theirs := NewDecoder(), hpack.NewDecoder(initialCapacity, nil)
		theirs.SetAllowedMaxDynamicTableSize(MaxCapacity)
		for _, block := range [][]byte{first, second} {
			got, err := decode(ours, block)
			want, theirErr := theirs.DecodeFull(block)
			// The two differ on where the table's size may change.
			resizes := slices.ContainsFunc(block, func(b byte) bool { return b&0xe0 == 0x20 })
			if (err == nil) != (theirErr == nil) && !resizes {
				t.Fatalf("%x: got error %v, want %v", block, err, theirErr)
			}
			if err != nil || theirErr != nil {
				return
			}
			if !slices.EqualFunc(got, want, func(a Field, b hpack.HeaderField) bool { return a == Field{b.Name, b.Value} }) {
				t.Fatalf("%x: got %q, want %v", block, got, want)
			}
		}
	})
}
