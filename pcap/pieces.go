package pcap

import (
	"io"
	"sort"

	"retrylint/pcap/internal/file"
	"retrylint/pcap/internal/link"
	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

// maxOpeningFlows is how many of a file's first connections are compared with
// those that another left open.
const maxOpeningFlows = 32

// An Opening is how a file of packets begins.
type Opening struct {
	// At is the time of the first packet, or zero if there is none.
	At timeline.Instant
	// joined is the first segment of each connection that was already under way.
	joined []link.Packet
}

// ReadOpening reads no more than the first few packets.
func ReadOpening(r io.Reader) (opening Opening) {
	var b batch
	_ = (&source{input: r}).fill(&b) // The full reading meets any error again.
	seen := map[[2]link.Endpoint]bool{}
	for i := range b.frames {
		f := &b.frames[i]
		if opening.At == 0 {
			opening.At = f.time
		}
		if f.kind != file.Packet || f.Kind != link.TCP || seen[[2]link.Endpoint{f.Src, f.Dst}] {
			continue
		}
		seen[[2]link.Endpoint{f.Src, f.Dst}], seen[[2]link.Endpoint{f.Dst, f.Src}] = true, true
		if !f.SYN && len(opening.joined) < maxOpeningFlows {
			f.Payload = nil
			opening.joined = append(opening.joined, f.Packet)
		}
	}
	return opening
}

// An Ending is how the file that was read last left the capture.
type Ending struct{ dispatcher *dispatcher }

// Precedes reports whether the other file begins no earlier than this one ends.
func (e Ending) Precedes(next Opening) bool {
	return next.At != 0 && next.At.Add(stream.Jitter) >= e.dispatcher.at.Time
}

// RunsInto reports whether a connection goes on in the other file from the very
// byte at which this one left it.
func (e Ending) RunsInto(next Opening) bool {
	for i := range next.joined {
		if e.dispatcher.tcp.Expects(&next.joined[i]) {
			return true
		}
	}
	return false
}

// A piece is a file, and how many packets of the capture came before it.
type piece struct {
	name   string
	before int
}

// pieces is a sink that turns the capture's packet numbers into those of its files.
type pieces struct {
	timeline.Sink
	files []piece
}

func (p *pieces) Exchange(exchange *timeline.Exchange) {
	p.locate(&exchange.Origin)
	p.Sink.Exchange(exchange)
}

func (p *pieces) Note(note timeline.Note) {
	p.locate(&note.Origin)
	p.Sink.Note(note)
}

func (p *pieces) locate(origin *timeline.Origin) {
	if origin.Packet == 0 {
		return
	}
	in := p.holding(origin.Packet)
	origin.File, origin.Packet = in.name, origin.Packet-in.before
	if origin.ResponsePacket != 0 && p.holding(origin.ResponsePacket) == in {
		origin.ResponsePacket -= in.before
	} else {
		origin.ResponsePacket = 0
	}
}

func (p *pieces) holding(packet int) *piece {
	return &p.files[sort.Search(len(p.files), func(i int) bool { return p.files[i].before >= packet })-1]
}
