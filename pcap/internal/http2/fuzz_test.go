package http2

import (
	"testing"

	"golang.org/x/net/http2"

	"retrylint/pcap/internal/stream"
	"retrylint/pcap/internal/streamtest"
)

// FuzzConnection checks that where packets end changes nothing.
func FuzzConnection(f *testing.F) {
	const get, post = "\x00\x00\x03\x01\x05\x00\x00\x00\x01\x82\x86\x84", "\x00\x00\x05\x01\x0c\x00\x00\x00\x03\x01\x83\x86\x84\x00"
	const ok, body = "\x00\x00\x01\x01\x04\x00\x00\x00\x01\x88", "\x00\x00\x02\x00\x01\x00\x00\x00\x01hi"
	const goAway = "\x00\x00\x08\x07\x00\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x00"
	f.Add([]byte(get+post), []byte(ok+body+goAway), uint8(0))
	f.Fuzz(func(t *testing.T, client, server []byte, size uint8) {
		read := func(size int) string {
			recorder, at := &streamtest.Recorder{}, stream.Stamp{Time: 1}
			conn := recorder.NewConn()
			handler := New(conn)
			for side, data := range [][]byte{append([]byte(http2.ClientPreface), client...), server} {
				for ; len(data) > 0; data = data[min(size, len(data)):] {
					handler.Data(stream.Side(side), data[:min(size, len(data))], at)
				}
			}
			handler.Gap(stream.Server, 1, at)
			if handler.Flush(at); !streamtest.Settled(conn) {
				t.Error("a request was never delivered")
			}
			return recorder.String()
		}
		if whole, pieces := read(1<<30), read(1+int(size)); whole != pieces {
			t.Errorf("whole: %s\nin pieces: %s", whole, pieces)
		}
	})
}
