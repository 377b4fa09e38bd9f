// Package timeline is the one model of HTTP traffic: what every reader
// produces and the analysis consumes, whatever the transport was.
package timeline

import (
	"net/http"
	"net/netip"
	"strings"
	"sync"
)

// An Exchange is one HTTP request and what came of it.
type Exchange struct {
	Request  Request
	Response Response
	Outcome  Outcome
	Protocol Protocol

	// Client is the sender's IP address without a port, or "" if unknown.
	Client string
	// Server is the address that the request went to, where packets show it.
	Server netip.AddrPort
	// Connection is equal for exchanges of one input that shared a
	// connection, and 0 if unknown.
	Connection uint64

	// Issued is when the request was first under way: queued, or opening its
	// connection. It equals Sent when nothing earlier is known.
	Issued Instant
	// Sent is when the first byte of the request left. Zero means that the
	// input gave no usable time.
	Sent Instant
	// Received is when the final response head arrived, or when the
	// connection was seen to fail. It is zero if neither happened.
	Received Instant
	// Finished is when the last body byte or trailer that the reader waited
	// for arrived. It equals Received when the reader waited for none.
	Finished Instant
	// Horizon promises that no exchange delivered after this one was sent
	// before it. Readers that cannot promise that leave it zero.
	Horizon Instant

	Origin Origin
	// Code is the source line that made the request, where the input names it.
	Code *CodeLocation
	// Saved is the raw _retrylint field of a HAR entry that retrylint wrote.
	Saved []byte
}

var spare = sync.Pool{New: func() any { return new(Exchange) }}

// NewExchange returns a blank exchange, in recycled memory if there is any.
func NewExchange() *Exchange {
	e := spare.Get().(*Exchange)
	*e = Exchange{}
	return e
}

// Recycle is for an owner that is done with it. Its strings and bodies stay valid.
func (e *Exchange) Recycle() { spare.Put(e) }

// A Request is what the client sent.
type Request struct {
	Method string
	// Scheme is "http" or "https".
	Scheme string
	// Host is in lower case, without userinfo, and has a port only when it is
	// not the scheme's default. See CanonicalHost.
	Host string
	// Target is the path and query as sent, without a fragment. It is empty
	// for CONNECT.
	Target string
	// UserInfo is the "user:password" part of the URL, if it had one.
	UserInfo string
	Header   Header
	Body     Body
}

// Path returns the target without its query.
func (r *Request) Path() string { return PathOf(r.Target) }

// Query returns what follows the "?" of the target.
func (r *Request) Query() string { return r.Target[min(len(r.Path())+1, len(r.Target)):] }

// PathOf returns a target without its query.
func PathOf(target string) string {
	if end := strings.IndexByte(target, '?'); end >= 0 {
		return target[:end]
	}
	return target
}

// URL returns the absolute URL without userinfo. It may still hold secrets.
func (r *Request) URL() string {
	return r.Scheme + "://" + r.Host + r.Target
}

// Size returns the memory that its head and body take.
func (r *Request) Size() int { return len(r.Target) + r.Header.Size() + cap(r.Body.Data) }

// A Response is the server's final answer; interim 1xx replies are not kept.
type Response struct {
	// Status is 0 when there was no response.
	Status  int
	Header  Header
	Trailer Header
	Body    Body
}

// Size returns the memory that its head, body and trailer take.
func (r *Response) Size() int { return r.Header.Size() + r.Trailer.Size() + cap(r.Body.Data) }

// An Outcome says how an exchange ended.
type Outcome uint8

const (
	// Answered means that a final response head was seen.
	Answered Outcome = iota
	// Dropped means that a reset, close or timeout was observed instead.
	Dropped
	// Refused means that the request is known not to have been processed:
	// REFUSED_STREAM, a stream above GOAWAY's last id, a failed connect.
	Refused
	// Cancelled means that the client or browser gave up or blocked it.
	Cancelled
	// Lost means that the capture misses the response, or ends before it.
	Lost
	// Cached means that it was answered without the network.
	Cached
)

// A Protocol is the HTTP version that carried an exchange.
type Protocol uint8

// The HTTP versions. An input that does not say counts as HTTP1.
const (
	HTTP1 Protocol = iota
	HTTP2
	HTTP3
)

// String returns the name that HAR files use.
func (p Protocol) String() string {
	return [...]string{"HTTP/1.1", "HTTP/2", "HTTP/3"}[p]
}

// Judgeable reports whether the exchange is a timed request that went to an
// API. The others are listed in a timeline and otherwise left alone.
func (e *Exchange) Judgeable() bool {
	return e.Sent != 0 && e.Outcome != Cached && e.Request.Method != http.MethodConnect
}

// An Origin is a place in an input.
type Origin struct {
	// File is the input's name as the user gave it.
	File string
	// Line is where a HAR entry starts, from 1.
	Line int
	// Packet and ResponsePacket are the packets that began the request and
	// the response, from 1, as Wireshark counts them.
	Packet, ResponsePacket int
}

// A CodeLocation is a line of the program that made a request.
type CodeLocation struct {
	// File is a path or, from a browser, the script's URL.
	File string
	// Line and Column count from 1; 0 is unknown.
	Line, Column int
	// Context is nil unless a hook inside the program saw the request being made.
	Context *CodeContext
}

// A CodeContext is how a program came to a CodeLocation.
type CodeContext struct {
	// Callers are the next frames of the program's own code, innermost first.
	Callers []CodeLocation
	// Test names the test that was running, if one was.
	Test string
	// Retrier names the HTTP library whose own retry sent the request, if it is
	// one that hooks can see at work: "urllib3".
	Retrier string
}

// A Sink takes what a reader finds, from one goroutine at a time. It owns
// each exchange that it is given. Exchanges come as they complete (from a HAR,
// in file order), so one long-lived response holds up no other.
type Sink interface {
	Exchange(*Exchange)
	Note(Note)
}
