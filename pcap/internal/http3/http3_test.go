package http3

import (
	"testing"

	"retrylint/pcap/internal/stream"
	"retrylint/pcap/internal/streamtest"
)

const (
	client, server = stream.Client, stream.Server

	get    = "\x01\x04\x00\x00\xd1\xc1"
	status = "\x01\x03\x00\x00\xdc"
	body   = "\x00\x02hi"
	grease = "\x21\x01x"
	// settings opens a control stream that allows a table of 4096 bytes.
	settings = "\x00\x04\x03\x01\x50\x00"
	// insertPath opens an encoder stream with the entry that getDynamic uses.
	insertPath = "\x02\x3f\x45\xc1\x02/d"
	getDynamic = "\x01\x04\x02\x00\xd1\x80"
)

var at = stream.Stamp{Time: 1}

type script struct{ *Connection }

// send delivers the bytes one by one.
func (s script) send(from stream.Side, id uint64, data string) {
	for i := range len(data) {
		s.Data(from, id, []byte{data[i]}, at)
	}
}

func (s script) sendAll(from stream.Side, id uint64, data string) {
	s.send(from, id, data)
	s.End(from, id, at)
}

func play(t *testing.T, steps func(script)) string {
	t.Helper()
	recorder := &streamtest.Recorder{}
	conn := recorder.NewConn()
	s := script{New(conn)}
	steps(s)
	if s.Flush(at); !streamtest.Settled(conn) {
		t.Error("a request was never delivered")
	}
	return recorder.String()
}

func TestStreams(t *testing.T) {
	for _, c := range []struct {
		name, want string
		steps      func(script)
	}{
		{"unknown frames", "GET / 503(hi)", func(s script) {
			s.sendAll(client, 0, grease+get)
			s.sendAll(server, 0, status+grease+body)
		}},
		{"the table comes last", "GET /d 503(hi)", func(s script) {
			s.sendAll(client, 0, getDynamic)
			s.sendAll(server, 0, status+body)
			s.send(client, 2, insertPath)
			s.send(server, 3, settings)
		}},
		{"the table is lost", "!gap, !orphan-response, GET / lost", func(s script) {
			s.send(server, 3, settings)
			s.send(client, 2, insertPath)
			s.Gap(client, 2, 5, at)
			s.sendAll(client, 0, getDynamic)
			s.sendAll(server, 0, status)
			s.sendAll(client, 4, get)
		}},
		{"resets", "GET / refused, GET / dropped, GET / cancelled", func(s script) {
			for id := range uint64(3) {
				s.sendAll(client, 4*id, get)
			}
			s.Reset(server, 0, requestRejected, at)
			s.Reset(server, 4, 0x102, at)
			s.StopSending(client, 8, 0x10c, at)
		}},
		{"going away", "GET / refused, GET / dropped", func(s script) {
			s.sendAll(client, 0, get)
			s.sendAll(client, 4, get)
			s.send(server, 3, settings+"\x07\x01\x04")
			s.Close(server, 0, at)
		}},
		{"a gap in a body", "!body-gap, GET / 503(h)", func(s script) {
			s.sendAll(client, 0, get)
			s.send(server, 0, status+"\x00\x03h")
			s.Gap(server, 0, 1, at)
			s.sendAll(server, 0, "!")
		}},
		{"a lost response is not a dropped one", "!gap, GET / lost", func(s script) {
			s.Gap(server, 0, 5, at)
			s.sendAll(server, 0, body)
			s.sendAll(client, 0, get)
			s.Close(server, 0, at)
		}},
	} {
		if got := play(t, c.steps); got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", c.name, got, c.want)
		}
	}
}

func FuzzStreams(f *testing.F) {
	f.Add(getDynamic+body, status+body, insertPath, settings)
	f.Fuzz(func(t *testing.T, request, response, encoder, control string) {
		play(t, func(s script) {
			s.sendAll(server, 0, response)
			s.sendAll(client, 0, request)
			s.send(client, 2, encoder)
			s.send(server, 3, control)
			s.send(client, 4, request)
			s.Gap(client, 4, 1, at)
		})
	})
}
