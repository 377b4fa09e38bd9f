// Package streamtest has what the tests of a single layer need around it.
package streamtest

import (
	"fmt"
	"strings"

	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

// A Recorder is a sink, and a policy that keeps the start of every body.
type Recorder struct{ events []string }

// NewConn returns a connection that reports to the recorder.
func (r *Recorder) NewConn() *stream.Conn {
	return &stream.Conn{Capture: &stream.Capture{Policy: r, Sink: r, Now: 1 << 40}}
}

// String lists what was reported, such as "GET /a 429(body), !gap".
func (r *Recorder) String() string { return strings.Join(r.events, ", ") }

// Exchange implements timeline.Sink.
func (r *Recorder) Exchange(e *timeline.Exchange) {
	result := map[timeline.Outcome]string{
		timeline.Answered: fmt.Sprintf("%d(%s)", e.Response.Status, e.Response.Body.Data),
		timeline.Dropped:  "dropped", timeline.Refused: "refused", timeline.Cancelled: "cancelled", timeline.Lost: "lost",
	}[e.Outcome]
	r.events = append(r.events, e.Request.Method+" "+e.Request.Target+" "+result)
}

// Note implements timeline.Sink.
func (r *Recorder) Note(note timeline.Note) { r.events = append(r.events, "!"+string(note.Kind)) }

// RequestBody implements timeline.BodyPolicy.
func (*Recorder) RequestBody(*timeline.Request) timeline.BodyPlan { return timeline.BodyPlan{Keep: 64} }

// ResponseBody implements timeline.BodyPolicy.
func (*Recorder) ResponseBody(*timeline.Request, *timeline.Response) timeline.BodyPlan {
	return timeline.BodyPlan{Keep: 64}
}

// Settled reports whether everything that held the horizon back has let go.
func Settled(conn *stream.Conn) bool { return conn.Horizon() == conn.Now.Add(-stream.Jitter) }
