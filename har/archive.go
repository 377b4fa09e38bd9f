package har

import (
	"archive/zip"
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"

	"retrylint/har/internal/jsonscan"
	"retrylint/timeline"
)

// ErrNoTraffic says that a zip archive is not one that Playwright wrote.
var ErrNoTraffic = errors.New("this zip archive holds neither a HAR nor the network log of a Playwright trace")

const (
	harExtension     = ".har"
	networkExtension = ".network"
	// attachmentFolder is where a trace keeps the bodies that it names by _sha1.
	attachmentFolder = "resources/"
)

// HoldsTraffic reports whether ReadArchive would find something to read.
func HoldsTraffic(archive *zip.Reader) bool {
	return slices.ContainsFunc(archive.File, func(file *zip.File) bool { return path.Ext(file.Name) == networkExtension }) ||
		len(harsIn(archive)) == 1
}

func harsIn(archive *zip.Reader) []*zip.File {
	return slices.DeleteFunc(slices.Clone(archive.File), func(file *zip.File) bool {
		return path.Ext(file.Name) != harExtension || path.Dir(file.Name) != "."
	})
}

// ReadArchive is Read for Playwright's trace.zip, and for a HAR that it has
// zipped with its bodies. A trace has a network log for each browser context,
// with an entry to a line; the lines of later logs are numbered on from the first's.
func ReadArchive(archive *zip.Reader, opts Options, sink timeline.Sink) error {
	if !HoldsTraffic(archive) {
		return ErrNoTraffic
	}
	logs := slices.DeleteFunc(slices.Clone(archive.File), func(file *zip.File) bool { return path.Ext(file.Name) != networkExtension })
	doc, walk := &document{opts: opts, attachments: archive}, (*document).readNetworkLog
	if len(logs) == 0 {
		logs, walk = harsIn(archive), (*document).read
	}
	var failures []error
	for _, log := range logs {
		content, err := log.Open()
		if err == nil {
			err = errors.Join(doc.deliver(content, walk, sink), content.Close())
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("inside the archive: %w", err))
		}
	}
	return errors.Join(failures...)
}

// readNetworkLog reads the lines {"type": "resource-snapshot", "snapshot": ENTRY}.
func (d *document) readNetworkLog() error {
	d.out.setExporter(standard)
	defer d.out.endLog()
	for d.json.Peek() == '{' {
		origin := timeline.Origin{File: d.opts.File, Line: d.linesBefore + d.json.Line()}
		for key := range d.json.Members() {
			if string(key) != "snapshot" {
				d.json.Skip()
			} else if d.entry.read(d.json); d.json.Err() == nil {
				d.addEntry(origin)
			}
		}
	}
	more, line := d.json.More(), d.linesBefore+d.json.Line()
	d.linesBefore = line
	switch err := d.json.Err(); {
	case err != nil:
		return fmt.Errorf("line %d of the network log: %w", line, err)
	case more:
		return fmt.Errorf("line %d of the network log is not a JSON object", line)
	}
	return nil
}

// recordAttachment carries out a plan on a body that lies in a file of its own.
func (c *content) recordAttachment(attachments fs.FS, plan timeline.BodyPlan) (body timeline.Body, found bool) {
	if c.attachment == "" || attachments == nil {
		return body, false
	}
	if plan == (timeline.BodyPlan{}) {
		return timeline.Body{Size: max(c.size, 0), Cut: c.size != 0}, true
	}
	file, err := attachments.Open(c.attachment)
	if err != nil {
		return body, false
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return body, false
	}
	limit := int64(plan.Keep)
	if plan.Digest || plan.Tail {
		limit, c.tooLarge = jsonscan.MaxValue, info.Size() > jsonscan.MaxValue
	}
	var recorder timeline.BodyRecorder
	recorder.Start(plan, "")
	_, err = io.Copy(&recorder, io.LimitReader(file, limit))
	body = recorder.Finish()
	body.Size, body.Cut, body.Missing = info.Size(), info.Size() > int64(len(body.Data)), err != nil || c.tooLarge
	return body, true
}

// readAttachment reads the messages of a socket from a file with one to a line.
func (m *messages) readAttachment(attachments fs.FS, name string) {
	if name == "" || attachments == nil {
		return
	}
	file, err := attachments.Open(name)
	if err != nil {
		return
	}
	defer func() { _ = file.Close() }()
	blocks := bufio.NewReader(io.LimitReader(file, jsonscan.MaxValue))
	json := jsonscan.New(func() ([]byte, error) {
		block, err := blocks.ReadSlice('\n')
		if len(block) > 0 {
			return block, nil
		}
		return nil, err
	})
	for json.Peek() == '{' {
		m.readOne(json)
	}
}
