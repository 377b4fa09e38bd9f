package report

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"time"

	"encoding/json/jsontext"
	"github.com/fatih/color"

	"retrylint/redact"
	"retrylint/timeline"
)

// A Timeline lists exchanges as they are given to it, in flat memory.
type Timeline struct {
	terminal *terminal
	write    func(*timeline.Exchange) error
	// day is the date that the table last announced.
	day string
	// watched is set on a terminal, where each line shows at once.
	watched bool
}

// NewTimeline starts a listing in the format "table" or "jsonl".
func NewTimeline(w io.Writer, format string, style Style) (*Timeline, error) {
	t := &Timeline{terminal: newTerminal(bufio.NewWriterSize(w, bufferSize), style), watched: style.Width > 0}
	switch format {
	case "table":
		t.write = t.writeRow
	case "jsonl":
		t.write = t.writeObject
	default:
		return nil, fmt.Errorf("unknown timeline format %q", format)
	}
	return t, nil
}

// Write lists one exchange, without the secrets in its URL.
func (t *Timeline) Write(e *timeline.Exchange) error {
	if err := t.write(e); err != nil || !t.watched {
		return err
	}
	return t.terminal.out.Flush()
}

// Close ends the listing. It leaves the underlying writer open.
func (t *Timeline) Close() error { return t.terminal.out.Flush() }

var outcomeNames = [...]string{
	timeline.Answered: "answered", timeline.Dropped: "dropped", timeline.Refused: "refused",
	timeline.Cancelled: "cancelled", timeline.Lost: "lost", timeline.Cached: "cached",
}

func shownURL(r *timeline.Request) string { return inert(redact.URL(r.URL())) }

// writeRow cannot use a table library, which would hold the rows to size them.
func (t *Timeline) writeRow(e *timeline.Exchange) error {
	clock, took := "-", "-"
	if e.Sent != 0 {
		clock = e.Sent.Time().Format("15:04:05.000")
	}
	if e.Sent != 0 && e.Received != 0 {
		took = seconds(e.Received.Sub(e.Sent))
	}
	t.announceDay(e.Sent)
	_, err := fmt.Fprintf(t.terminal.out, "%-12s  %9s  %s  %-7s %s%s\n",
		clock, took, t.status(e), inert(e.Request.Method), shownURL(&e.Request), retryAfterOf(e))
	return err
}

// announceDay heads the table, and again whenever the date changes.
func (t *Timeline) announceDay(sent timeline.Instant) {
	day := "undated"
	if sent != 0 {
		day = sent.Time().Format(time.DateOnly) + " Z"
	}
	if day != t.day {
		t.day = day
		t.terminal.heading(fmt.Sprintf("%-12s  %9s  %-9s  %s", day, "Took", "Status", "Request"))
	}
}

func (t *Timeline) status(e *timeline.Exchange) string {
	const width = len("cancelled")
	if e.Outcome != timeline.Answered {
		return t.terminal.paint(padRight(outcomeNames[e.Outcome], width), color.Faint)
	}
	status := padRight(strconv.Itoa(e.Response.Status), width)
	if e.Response.Status >= 400 {
		return t.terminal.paint(status, color.FgRed)
	}
	return status
}

func retryAfterOf(e *timeline.Exchange) string {
	if value, found := e.Response.Header.Lookup("retry-after"); found {
		return "  (Retry-After: " + brief(redact.Text(value)) + ")"
	}
	return ""
}

// writeObject builds the line by hand, since a capture has millions of them.
func (t *Timeline) writeObject(e *timeline.Exchange) error {
	line := t.terminal.out.AvailableBuffer()
	line = appendInstant(append(line, `{"sent":`...), e.Sent)
	line = appendInstant(append(line, `,"received":`...), e.Received)
	line = appendString(append(line, `,"method":`...), inert(e.Request.Method))
	line = appendString(append(line, `,"url":`...), shownURL(&e.Request))
	line = strconv.AppendInt(append(line, `,"status":`...), int64(e.Response.Status), 10)
	line = appendString(append(line, `,"outcome":`...), outcomeNames[e.Outcome])
	line = appendString(append(line, `,"protocol":`...), e.Protocol.String())
	line = appendString(append(line, `,"file":`...), inert(e.Origin.File))
	if e.Origin.Line > 0 {
		line = strconv.AppendInt(append(line, `,"line":`...), int64(e.Origin.Line), 10)
	}
	if e.Origin.Packet > 0 {
		line = strconv.AppendInt(append(line, `,"packet":`...), int64(e.Origin.Packet), 10)
	}
	_, err := t.terminal.out.Write(append(line, "}\n"...))
	return err
}

func appendInstant(line []byte, at timeline.Instant) []byte {
	if at == 0 {
		return append(line, "null"...)
	}
	return append(at.Time().AppendFormat(append(line, '"'), time.RFC3339Nano), '"')
}

// appendString takes inert text, which is valid UTF-8 and so cannot fail.
func appendString(line []byte, s string) []byte {
	line, _ = jsontext.AppendQuote(line, s)
	return line
}
