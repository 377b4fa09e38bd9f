package tcp

import (
	"slices"
	"testing"
	"time"

	"retrylint/pcap/internal/link"
	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

// A rig is a table, and a handler and sink that count what it does.
type rig struct {
	*Table
	at              stream.Stamp
	opened, flushed int
	received, gaps  int
	notes           []timeline.NoteKind
	checkData       func([]byte)
}

func newRig() *rig {
	r := &rig{checkData: func([]byte) {}}
	r.Table = NewTable(&stream.Capture{Sink: r}, func(*stream.Conn) stream.Handler { r.opened++; return (*rigHandler)(r) })
	return r
}

func (r *rig) Exchange(*timeline.Exchange) {}
func (r *rig) Note(note timeline.Note)     { r.notes = append(r.notes, note.Kind) }

type rigHandler rig

func (r *rigHandler) Data(_ stream.Side, data []byte, _ stream.Stamp) {
	r.received += len(data)
	r.checkData(data)
}
func (r *rigHandler) Gap(_ stream.Side, n int, _ stream.Stamp)     { r.gaps += min(n, 1) }
func (r *rigHandler) End(stream.Side, stream.Ending, stream.Stamp) {}
func (r *rigHandler) Buffered() int                                { return 0 }
func (r *rigHandler) Flush(stream.Stamp)                           { r.flushed++ }

var server = link.Endpoint{Port: 80}

func client(n int) link.Endpoint {
	return link.Endpoint{IP: [16]byte{byte(n), byte(n >> 8), byte(n >> 16)}, Port: 5000}
}

func (r *rig) add(packet link.Packet) {
	r.at = stream.Stamp{Time: r.at.Time.Add(time.Millisecond), Packet: r.at.Packet + 1}
	r.capture.Now = r.at.Time
	r.Add(&packet, r.at)
}

// connect puts the first byte of both sides at 1.
func (r *rig) connect(n int) {
	r.add(link.Packet{Src: server, Dst: client(n), Ack: 1, SYN: true, ACK: true})
}

func (r *rig) send(n int, seq int, data []byte) {
	r.add(link.Packet{Src: client(n), Dst: server, Seq: uint32(seq), Payload: data})
}

func TestHeldBytesAreBounded(t *testing.T) {
	data := make([]byte, 60000)
	for _, connections := range []int{1, 10} {
		r := newRig()
		for n := range connections {
			r.connect(n)
		}
		const segments = 600
		for i := range segments {
			r.send(i%connections, 100+i/connections*len(data), data)
			if r.stalled.size > min(maxHeld, connections*maxHeldPerFlow) {
				t.Fatalf("%d bytes are held for %d connections", r.stalled.size, connections)
			}
		}
		if r.Flush(r.at); r.received != segments*len(data) || r.gaps != connections {
			t.Errorf("got %d bytes and %d gaps", r.received, r.gaps)
		}
	}
}

func TestUnacknowledgedBytesAreAwaitedForAWhile(t *testing.T) {
	r := newRig()
	r.connect(0)
	r.send(0, 100, []byte("late"))
	for r.gaps == 0 && r.at.Time < timeline.Instant(time.Minute) {
		r.connect(1)
	}
	if waited := time.Duration(r.at.Time); waited < retransmitTime || waited > retransmitTime+2*misplacedTime {
		t.Errorf("waited %v", waited)
	}
}

func TestOpenConnectionsAreBounded(t *testing.T) {
	r := newRig()
	for n := range maxOpen + 1 {
		r.connect(n)
		r.send(n, 1, []byte("x"))
	}
	if len(r.flows) != maxOpen || r.flushed != 1 || !slices.Equal(r.notes, []timeline.NoteKind{timeline.OverLimit}) {
		t.Errorf("%d are open and %d flushed, with notes %v", len(r.flows), r.flushed, r.notes)
	}
}

func TestTranslatedConnectionIsReadOnce(t *testing.T) {
	const seq = 0x12345678
	r := newRig()
	for n := range 2 {
		r.add(link.Packet{Src: client(n), Dst: server, Seq: seq, Clock: 99, SYN: true})
		r.send(n, seq+1, []byte("once"))
	}
	if r.Flush(r.at); r.received != len("once") {
		t.Errorf("got %d bytes", r.received)
	}
}

func FuzzTable(f *testing.F) {
	f.Add([]byte{2, 0, 0, 0, 7, 0, 1, 0, 4, 9, 1, 5, 4, 1, 1, 8, 13, 1, 14, 3, 16, 14, 0, 0})
	f.Fuzz(func(t *testing.T, script []byte) {
		r := newRig()
		r.checkData = func(data []byte) {
			if len(data) == 0 {
				t.Error("empty data")
			}
		}
		for ; len(script) >= 4; script = script[4:] {
			bit := func(n int) bool { return script[0]>>n&1 != 0 }
			packet := link.Packet{
				Src: client(int(script[0] >> 7)), Dst: server, Seq: uint32(script[1]), Ack: uint32(script[2]),
				Payload: make([]byte, script[3]&15), Missing: int(script[3] >> 6),
				SYN: bit(1), ACK: bit(2), FIN: bit(3), RST: bit(4),
			}
			if bit(0) {
				packet.Src, packet.Dst = packet.Dst, packet.Src
			}
			if r.add(packet); bit(5) {
				r.SkipAcknowledged(r.at.Packet)
			}
		}
		r.Flush(r.at)
		if r.opened != r.flushed || r.stalled.size != 0 || r.stalled.oldest() != nil {
			t.Errorf("%d opened, %d flushed, %d bytes held", r.opened, r.flushed, r.stalled.size)
		}
	})
}
