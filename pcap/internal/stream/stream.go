// Package stream is the contract between the layers of the packet reader. TCP
// feeds a Handler; TLS is a Handler that feeds another; HTTP/1 and HTTP/2 are
// Handlers that report exchanges through their Conn.
package stream

import "retrylint/timeline"

// A Side is the sender of some bytes.
type Side uint8

// The two ends of a connection.
const (
	Client Side = iota
	Server
)

// Peer returns the other end.
func (s Side) Peer() Side { return 1 - s }

// A Stamp is the packet that carried some bytes.
type Stamp struct {
	Time timeline.Instant
	// Packet counts from 1, as in Wireshark.
	Packet int
}

// An Ending is the way in which a side stopped sending.
type Ending uint8

const (
	// Closed is an orderly close of one side: FIN or close_notify.
	Closed Ending = iota
	// Reset is an abort by one side, which ends both.
	Reset
)

// A Handler consumes both directions of a connection, each in order, with no
// byte repeated.
type Handler interface {
	// Data delivers the next bytes. They are valid only during the call, and
	// must not be changed.
	Data(from Side, data []byte, at Stamp)
	// Gap says that the next n bytes are not in the capture; 0 is an unknown
	// amount, as at the start of a connection joined midway.
	Gap(from Side, n int, at Stamp)
	// End says that a side was seen to stop. A side may end more than once,
	// since TLS and TCP both report it.
	End(from Side, how Ending, at Stamp)
	// Flush is the last call: the connection is over, or the capture is.
	// Whatever is still open is delivered or noted.
	Flush(at Stamp)
	// Buffered returns the bytes that it holds of unfinished messages, beyond the Allowance.
	Buffered() int
}

// Allowance is the size of an ordinary request. The limits on connections and
// streams bound those, so only what is held beyond it counts as buffered.
const Allowance = 2 << 10

// A Holder is an open connection, and the bytes that it has buffered.
type Holder struct {
	Conn     *Conn
	Size     int
	LastSeen timeline.Instant
	// Drop ends the connection and lets go of its buffers.
	Drop func()
}

// An Opener returns the handler for the bytes inside a layer, such as TLS or a
// CONNECT tunnel. That handler finds out the protocol from the bytes.
type Opener func(*Conn) Handler

// Discard is the handler for bytes that are not HTTP.
var Discard Handler = discard{}

type discard struct{}

func (discard) Data(Side, []byte, Stamp) {}
func (discard) Gap(Side, int, Stamp)     {}
func (discard) End(Side, Ending, Stamp)  {}
func (discard) Flush(Stamp)              {}
func (discard) Buffered() int            { return 0 }
