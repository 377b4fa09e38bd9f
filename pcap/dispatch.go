package pcap

import (
	"errors"
	"fmt"
	"io"
	"time"

	"retrylint/pcap/internal/file"
	"retrylint/pcap/internal/keylog"
	"retrylint/pcap/internal/link"
	"retrylint/pcap/internal/quic"
	"retrylint/pcap/internal/sniff"
	"retrylint/pcap/internal/stream"
	"retrylint/pcap/internal/tcp"
	"retrylint/pcap/internal/tls"
	"retrylint/timeline"
)

// A dispatcher passes each frame to the layer that reads it.
type dispatcher struct {
	capture *stream.Capture
	keys    *keylog.Log
	tcp     *tcp.Table
	tls     *tls.Decoder
	quic    *quic.Decoder

	clocks []clock
	// at is the latest packet, and packetsAtTick the count at the latest tick.
	at            stream.Stamp
	packetsAtTick int
	// untilAudit counts down the bytes of traffic to the next look at the buffers.
	untilAudit int
	// quietSince is the first tick after the latest packet.
	quietSince time.Time
}

func newDispatcher(opts Options, sink timeline.Sink) *dispatcher {
	d := &dispatcher{capture: &stream.Capture{File: opts.File, Policy: opts.Policy, Sink: sink}, keys: keylog.New()}
	if opts.Keys != nil {
		d.keys = opts.Keys.Fork()
	}
	live := opts.Ticks != nil
	d.tls = tls.NewDecoder(d.keys, live)
	d.quic = quic.NewDecoder(d.capture, d.keys, live)
	d.tcp = tcp.NewTable(d.capture, sniff.NewOpener(d.tls))
	return d
}

func (d *dispatcher) dispatch(b *batch) {
	for i := range b.frames {
		switch f := &b.frames[i]; f.kind {
		case file.Secrets:
			d.keys.Add(f.Payload)
			d.retryDecryption()
		case file.Event:
			d.at.Packet++
		default:
			d.packet(f, b.frames[i+1:])
		}
	}
}

func (d *dispatcher) packet(f *frame, upcoming []frame) {
	d.at.Packet++
	if f.time == 0 {
		d.note(timeline.Undecoded, "a packet without a timestamp")
		return
	}
	d.at.Time = f.time
	d.followClock(f, upcoming)
	d.expireWaits(d.capture.Now)
	d.tls.Expire(d.capture.Now)
	d.quic.Expire(stream.Stamp{Time: d.capture.Now, Packet: d.at.Packet})
	if f.short && f.Kind != link.Irrelevant {
		d.note(timeline.ShortPackets, "")
	}
	if d.untilAudit -= len(f.Payload); d.untilAudit < 0 {
		d.audit()
	}
	switch f.Kind {
	case link.TCP:
		d.tcp.Add(&f.Packet, d.at)
	case link.UDP:
		d.quic.Datagram(f.Src.AddrPort(), f.Dst.AddrPort(), f.Payload, d.at)
	case link.UnknownLink:
		d.note(timeline.Undecoded, fmt.Sprintf("a packet of link type %d", f.linkType))
	case link.Opaque:
		d.note(timeline.Undecoded, "a packet that IPsec, Wi-Fi or a tunnel hides")
	case link.WireGuard:
		d.note(timeline.Undecoded, stream.InWireGuard)
	case link.OpenVPN:
		d.note(timeline.Undecoded, stream.InOpenVPN)
	case link.Malformed:
		if !f.short {
			d.note(timeline.Undecoded, "a packet with malformed headers")
		}
	case link.Irrelevant:
	}
}

func (d *dispatcher) followClock(f *frame, upcoming []frame) {
	if missing := int(f.source) + 1 - len(d.clocks); missing > 0 {
		d.clocks = append(d.clocks, make([]clock, missing)...)
	}
	c := &d.clocks[f.source]
	if from := c.observe(f, upcoming); from != 0 {
		d.capture.Sink.Note(timeline.Note{
			Kind: timeline.ClockStep, Since: from, At: f.time,
			Origin: timeline.Origin{File: d.capture.File, Packet: d.at.Packet},
		})
	}
	d.capture.Now = c.now
	if len(d.clocks) > 1 {
		d.capture.Now = max(c.now.Add(-interfaceSkew), 0)
	}
}

func (d *dispatcher) note(kind timeline.NoteKind, detail string) {
	d.capture.Sink.Note(timeline.Note{
		Kind: kind, Detail: detail, At: d.at.Time, Origin: timeline.Origin{File: d.capture.File, Packet: d.at.Packet},
	})
}

func (d *dispatcher) retryDecryption() {
	d.tls.Retry()
	d.quic.Retry()
}

// expireWaits delivers what was held back to see what came next.
func (d *dispatcher) expireWaits(now timeline.Instant) {
	d.capture.ExpireWatches(now)
	d.tcp.ExpireRefusals(now)
}

func (d *dispatcher) tick(wall time.Time) {
	if d.packetsAtTick != d.at.Packet {
		d.quietSince = wall
	}
	// With no packet to move the capture's clock, the wall's has to.
	d.expireWaits(d.at.Time.Add(wall.Sub(d.quietSince)))
	if d.keys.Refresh() {
		d.retryDecryption()
	}
	d.tcp.SkipAcknowledged(d.packetsAtTick)
	d.packetsAtTick = d.at.Packet
}

// finish delivers what is still open, and returns the damage if there was any.
func (d *dispatcher) finish(end error) error {
	if d.keys.Refresh() {
		d.retryDecryption()
	}
	d.tcp.Flush(d.at)
	d.tls.Flush()
	d.quic.Flush()
	d.capture.NoteLosses()
	switch {
	case errors.Is(end, errCutOff):
		d.at.Packet++
		d.note(timeline.CutOff, "")
	case !errors.Is(end, io.EOF):
		return end
	}
	return nil
}
