package proxy

import (
	"bytes"
	"context"
	"errors"
	"os"
	"regexp"
	"slices"
	"sync"
	"time"

	"retrylint/timeline"
)

// An opening is what the start of a connection shows it to be.
type opening uint8

const (
	// noOpening is a client that left without a word.
	noOpening opening = iota
	httpOpening
	tlsOpening
	// privateOpening is TLS to a host that we are to leave alone.
	privateOpening
	// foreignOpening is another protocol.
	foreignOpening
)

const (
	// greetingDelay is how long a client is silent before we let its server speak first.
	greetingDelay = 100 * time.Millisecond
	// silenceLimit is how long a client with no server to hear may take to show
	// that it speaks HTTP. A JVM on a busy machine needs seconds to set up TLS.
	silenceLimit = 3 * time.Second
)

var (
	// webPorts are never taken for those of a server that speaks first.
	webPorts = []string{"80", "443"}
	// greetingPorts always are: FTP, SSH, SMTP, POP3, IMAP, MySQL and NATS.
	greetingPorts = []string{"21", "22", "25", "110", "143", "587", "3306", "4222"}
)

func (t *tunnel) usesPort(ports []string) bool {
	_, port := timeline.SplitHost(t.route.authority)
	return slices.Contains(ports, port)
}

// awaitOpening reads ahead until the protocol is clear, and consumes nothing.
func (s *Server) awaitOpening(t *tunnel) opening {
	defer t.SetReadDeadline(time.Time{}) //nolint:errcheck // It fails only once closed.
	if silent, found := s.awaitFirstByte(t); !found {
		return silent
	}
	for {
		start, _ := t.reader.Peek(t.reader.Buffered())
		guess, sure := classify(start, len(start) == t.reader.Size())
		if sure || t.await(len(start)+1, uploadPause) != nil {
			return guess
		}
	}
}

// awaitFirstByte says what a connection is if no byte comes from the client.
func (s *Server) awaitFirstByte(t *tunnel) (_ opening, found bool) {
	if t.usesPort(webPorts) || s.isOwnAddress(t.route.authority) {
		return noOpening, t.await(1, idleTimeout) == nil
	}
	if err := t.await(1, greetingDelay); !errors.Is(err, os.ErrDeadlineExceeded) {
		return noOpening, err == nil
	}
	err := s.awaitEitherSide(t)
	// A client that hangs up in TLS has probably rejected our certificate, and
	// any other has given up on a greeting.
	if t.secure() && !errors.Is(err, os.ErrDeadlineExceeded) {
		return noOpening, err == nil
	}
	return foreignOpening, err == nil
}

func (t *tunnel) await(size int, limit time.Duration) error {
	_ = t.SetReadDeadline(time.Now().Add(limit))
	_, err := t.reader.Peek(size)
	return err
}

// awaitEitherSide dials the server of a silent client, since in protocols such as
// MySQL's and SMTP it is the server that begins. If it does, or the client stays
// silent with no server to hear, the wait ends in os.ErrDeadlineExceeded.
func (s *Server) awaitEitherSide(t *tunnel) error {
	patience := silenceLimit
	if t.usesPort(greetingPorts) {
		patience = 0
	}
	if !s.mayDial(t) {
		return t.await(1, patience)
	}
	_ = t.SetReadDeadline(time.Time{})
	ctx, clientSpoke := context.WithCancel(s.closing)
	var listening sync.WaitGroup
	listening.Go(func() {
		if s.dial(ctx, t) == nil {
			t.server.awaitByte(ctx)
			patience = 0
		} else if ctx.Err() != nil {
			t.hangUpOnServer()
		}
		_ = t.SetReadDeadline(time.Now().Add(patience))
	})
	_, err := t.reader.Peek(1)
	clientSpoke()
	listening.Wait()
	return err
}

// awaitByte returns when there is something to read, even the end, or on cancellation.
func (c *bufferedConn) awaitByte(ctx context.Context) {
	interrupted := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		_ = c.SetReadDeadline(time.Now())
		close(interrupted)
	})
	_, _ = c.reader.Peek(1)
	if !stop() {
		<-interrupted
		_ = c.SetReadDeadline(time.Time{})
	}
}

// methodByte matches what a method's name is made of.
const methodByte = "[\\w!#$%&'*+.^`|~-]"

var (
	requestLine      = regexp.MustCompile(`^[\r\n]*` + methodByte + `+ [^\n]+ HTTP/\d\.\d\r?\n`)
	requestLineStart = regexp.MustCompile(`^[\r\n]*` + methodByte + `*( ([^\x00-\x1f]*)\r?)?$`)
)

// classify says what a connection's first bytes look like, and whether more
// could change that.
func classify(start []byte, full bool) (_ opening, sure bool) {
	const tlsHandshake, tlsMajorVersion = 0x16, 3
	switch {
	case start[0] == tlsHandshake && (len(start) == 1 || start[1] == tlsMajorVersion):
		return tlsOpening, len(start) > 1
	case requestLine.Match(start):
		return httpOpening, true
	case !requestLineStart.Match(start):
		return foreignOpening, true
	case bytes.Contains(start, []byte(" /")) || bytes.Contains(start, []byte(" http")):
		return httpOpening, full
	}
	return foreignOpening, full
}
