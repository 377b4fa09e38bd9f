package sniff

import (
	"testing"

	"retrylint/pcap/internal/keylog"
	"retrylint/pcap/internal/stream"
	"retrylint/pcap/internal/streamtest"
	"retrylint/pcap/internal/tls"
)

// FuzzOpener gives a connection three turns, after a gap or not.
func FuzzOpener(f *testing.F) {
	const get, ok = "GET / HTTP/1.1\r\n\r\n", "HTTP/1.1 200 OK\r\n\r\n"
	for _, first := range []string{
		"PROXY TCP4 ::1 ::1 5 80\r\n", "\r\n\r\n\x00\r\nQUIT\n\x20\x00\x00\x00", "\x05\x01\x00", "CONNECT a:1 HTTP/1.1\r\n\r\n",
		"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", "\x16\x03\x01\x00\x20" + get + ok,
	} {
		f.Add([]byte(first), []byte(ok), []byte(get), false)
	}
	f.Fuzz(func(t *testing.T, first, reply, second []byte, midway bool) {
		conn, at := new(streamtest.Recorder).NewConn(), stream.Stamp{Time: 1, Packet: 1}
		decoder := tls.NewDecoder(keylog.New(), false)
		handler := NewOpener(decoder)(conn)
		if midway {
			handler.Gap(stream.Client, 0, at)
		}
		for turn, data := range [][]byte{first, reply, second} {
			if len(data) > 0 {
				handler.Data(stream.Side(turn%2), data, at)
			}
		}
		handler.Flush(at)
		if decoder.Flush(); !streamtest.Settled(conn) {
			t.Error("a request was never delivered")
		}
	})
}
