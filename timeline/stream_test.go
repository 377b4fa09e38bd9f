package timeline_test

import (
	"slices"
	"strings"
	"testing"

	"retrylint/timeline"
)

var socketBytes = "\x81\x02\x88\x00" + // a message that looks like a close frame
	"\x89\x01p" + // a ping
	"\x82\x7e\x01\x00" + strings.Repeat("\x88", 256) +
	"\x82\xff\x00\x00\x00\x00\x00\x00\x00\x03maskabc"

func TestSocketFindsTheCloseHoweverTheBytesAreCut(t *testing.T) {
	for _, size := range []int{1, 2, 7, 1000} {
		var socket timeline.Socket
		for piece := range slices.Chunk([]byte(socketBytes), size) {
			if socket.FromServer(piece) {
				t.Fatalf("in pieces of %d, a message closed the socket", size)
			}
		}
		if !socket.FromServer([]byte("\x88\x02\x03\xe8")) || socket.Body().Size != 261 {
			t.Errorf("in pieces of %d: no close, or a body of %+v", size, socket.Body())
		}
	}
}

func FuzzSocket(f *testing.F) {
	f.Add([]byte(socketBytes), 3)
	f.Fuzz(func(t *testing.T, data []byte, cut int) {
		cut = min(max(cut, 0), len(data))
		var whole, split timeline.Socket
		first, second := split.FromServer(data[:cut]), split.FromServer(data[cut:])
		if whole.FromServer(data) != (first || second) || whole != split || whole.Body().Size < 0 {
			t.Errorf("whole: %+v, cut at %d: %+v", whole, cut, split)
		}
	})
}
