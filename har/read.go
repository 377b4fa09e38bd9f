// Package har reads and writes HTTP Archive files, as real exporters write them.
package har

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"retrylint/har/internal/jsonscan"
	"retrylint/timeline"
)

// ErrNotHAR says that the input is some other kind of file.
var ErrNotHAR = errors.New("not a HAR file")

// Options say how to read one input.
type Options struct {
	// File names the input in each Origin.
	File string
	// Policy says which bodies to keep.
	Policy timeline.BodyPolicy
}

// Read streams the entries of a HAR to the sink, in file order and on the
// calling goroutine. An entry that makes no sense becomes a note. If the file
// is damaged, Read delivers the entries before the damage and returns an error.
//
// Input, parsing and the sink each have a goroutine, so they overlap.
func Read(r io.Reader, opts Options, sink timeline.Sink) error {
	return (&document{opts: opts}).deliver(r, (*document).read, sink)
}

// deliver passes on what a walk through the input finds.
func (d *document) deliver(r io.Reader, walk func(*document) error, sink timeline.Sink) error {
	input := readAhead(transform.NewReader(bufio.NewReaderSize(r, 64<<10), unicode.BOMOverride(transform.Nop)))
	defer input.stop()

	d.json, d.out = jsonscan.New(input.next), newOutbox()
	var err error
	go func() {
		defer d.out.close()
		err = walk(d)
		if input.failed && errors.Is(err, ErrNotHAR) {
			err = d.json.Err()
		}
	}()
	d.out.deliver(sink)
	return err
}

// A document is the state of reading one input.
type document struct {
	json *jsonscan.Scanner
	opts Options
	out  *outbox
	// entry is reused, with its buffers.
	entry entry
	// attachments is set for an archive, and linesBefore counts its earlier logs.
	attachments fs.FS
	linesBefore int

	sawLog, sawEntries bool
}

// read also takes several HARs in a row, as cat leaves them.
func (d *document) read() error {
	for d.json.Peek() == '{' {
		d.readLog(true)
		d.out.endLog()
		if !d.sawEntries {
			break
		}
	}
	more := d.json.More()
	switch err := d.json.Err(); {
	case err != nil && !d.sawLog && !d.sawEntries:
		return fmt.Errorf("%w: line %d: %w", ErrNotHAR, d.json.Line(), err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the HAR is cut off at line %d: %w", d.json.Line(), err)
	case err != nil:
		return fmt.Errorf("line %d: %w", d.json.Line(), err)
	case !d.sawEntries:
		return fmt.Errorf("%w: it is not a JSON object with a log.entries list", ErrNotHAR)
	case more:
		return fmt.Errorf("line %d: other text follows the end of the HAR", d.json.Line())
	}
	return nil
}

// readLog reads the log object. The outermost object counts as one too,
// because the browsers' extension API returns a log without its wrapper.
func (d *document) readLog(outermost bool) {
	for key := range d.json.Members() {
		switch name := string(key); {
		case name == "log" && outermost && d.json.Peek() == '{':
			d.sawLog = true
			d.readLog(false)
		case name == "creator":
			d.out.setExporter(readCreator(d.json))
		case name == "entries" && (d.json.Peek() == '[' || !outermost && d.json.Peek() == 'n'):
			d.sawEntries = true
			d.readEntries()
		default:
			d.json.Skip()
		}
	}
}

func (d *document) readEntries() {
	for range d.json.Elements() {
		d.json.Peek()
		origin := timeline.Origin{File: d.opts.File, Line: d.json.Line()}
		d.entry.read(d.json)
		if d.json.Err() == nil {
			d.addEntry(origin)
		}
	}
}

func (d *document) addEntry(origin timeline.Origin) {
	e := &d.entry
	note := func(kind timeline.NoteKind, detail string) {
		d.out.addNote(timeline.Note{Kind: kind, Detail: detail, Origin: origin, Host: e.exchange.Request.Host})
	}
	switch kind := e.setURL(); {
	case kind == localURL:
		// Such as data: and blob:, which never reach a server.
	case kind == invalidURL:
		note(timeline.UnreadableEntry, "no absolute request URL")
	case e.exchange.Request.Method == "":
		note(timeline.UnreadableEntry, "no valid request method")
	case e.headBytes > maxHeadBytes:
		note(timeline.OverLimit, "a HAR entry has over 4 MiB of URL and headers")
	default:
		exchange := e.finish(d.opts.Policy, d.attachments)
		exchange.Origin = origin
		d.out.addExchange(exchange, e.timing, e.headBytes)
		if e.bodyTooLarge {
			note(timeline.OverLimit, "a body in a HAR entry is over 32 MiB")
		}
	}
}
