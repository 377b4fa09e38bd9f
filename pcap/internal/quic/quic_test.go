package quic

import (
	"encoding/hex"
	"net/netip"
	"testing"

	"retrylint/pcap/internal/keylog"
	"retrylint/pcap/internal/stream"
	"retrylint/pcap/internal/streamtest"
	"retrylint/pcap/internal/tls/suite"
)

var (
	clientAddress = netip.MustParseAddrPort("10.0.0.1:40000")
	serverAddress = netip.MustParseAddrPort("10.0.0.2:443")
	at            = stream.Stamp{Time: 1}
)

// The packet is the example in appendix A.5 of RFC 9001.
func TestChaCha20(t *testing.T) {
	secret, _ := hex.DecodeString("9ac312a7f877468ebe69422748ad00a15443f18203a07d6060f688f30f21632b")
	protected, _ := hex.DecodeString("4cfe4189655e5cd55c41f69080575d7999c25a5bfb")
	chaCha20, _ := suite.ByID(0x1303)
	k := newKeys(chaCha20, &version1, secret)
	k.expected = 654360560
	if frames, ok := k.open(nil, protected, 1); !ok || string(frames) != "\x01" || k.expected != 654360565 {
		t.Errorf("got %x, %v, next number %d", frames, ok, k.expected)
	}
}

const (
	get, status = "\x0b\x00\x06\x01\x04\x00\x00\xd1\xc1", "\x0a\x00\x05\x01\x03\x00\x00\xdc"
	closing     = "\x1d\x00\x00"
)

func TestFramesOfExtensions(t *testing.T) {
	for before, want := range map[string]string{
		"\x42\xf5\x07": "GET / 503()",
		"\x40\xac":     "GET / 503()",
		"\x7f\xff":     "!undecoded, GET / lost",
	} {
		var recorder streamtest.Recorder
		c := NewDecoder(recorder.NewConn().Capture, keylog.New(), false).open(clientAddress, serverAddress, at)
		c.readFrames(arrival{stream.Client, packet{kind: shortPacket}, at}, []byte(get))
		c.readFrames(arrival{stream.Server, packet{kind: shortPacket}, at}, []byte(before+status))
		c.readFrames(arrival{stream.Server, packet{kind: shortPacket}, at}, []byte(closing))
		if got := recorder.String(); got != want {
			t.Errorf("after %x: got %q, want %q", before, got, want)
		}
	}
}

// FuzzFrames starts behind the decryption, which no mutated packet would pass.
func FuzzFrames(f *testing.F) {
	const ack, beyondHole, reset = "\x02\x01\x00\x00\x00", "\x0f\x00\x09\x01x", "\x04\x04\x00\x09"
	f.Add([]byte(ack+get+reset), []byte(beyondHole+status+closing))
	f.Fuzz(func(t *testing.T, client, server []byte) {
		conn := new(streamtest.Recorder).NewConn()
		d := NewDecoder(conn.Capture, keylog.New(), false)
		c := d.open(clientAddress, serverAddress, at)
		c.readFrames(arrival{stream.Client, packet{kind: shortPacket}, at}, client)
		c.readFrames(arrival{stream.Server, packet{kind: handshakePacket}, at}, server)
		d.Datagram(clientAddress, serverAddress, client, at)
		d.Datagram(serverAddress, clientAddress, server, at)
		if d.Flush(); !streamtest.Settled(conn) || d.buffered != 0 || len(d.routes.routes) != 0 {
			t.Errorf("left behind: %d bytes, %d routes", d.buffered, len(d.routes.routes))
		}
	})
}
