package analyze

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"

	"retrylint/timeline"
)

// A Spool holds bytes outside of memory. Its writes cannot fail.
type Spool interface {
	Append(data []byte)
	io.ReaderAt
}

// A recordHead goes before each finding in a spool: its kind's number, its size,
// its serial and its time.
type recordHead [20]byte

// spool writes a finding that was left out of the sample, using scratch space
// that it returns.
func (v verdict) spool(scratch []byte) []byte {
	others := v.kind.first.rest
	c := codec{out: append(scratch[:0], make([]byte, len(recordHead{}))...)}
	c.finding(v.Finding)
	binary.LittleEndian.PutUint32(c.out, uint32(others.number))
	binary.LittleEndian.PutUint32(c.out[4:], uint32(len(c.out)-len(recordHead{})))
	binary.LittleEndian.PutUint32(c.out[8:], v.rank.serial)
	binary.LittleEndian.PutUint64(c.out[12:], uint64(v.rank.at))
	others.spool.Append(c.out)
	return c.out
}

// A spooled record is known by its place in the spool.
type spooled struct {
	rank
	offset       int64
	number, size uint32
}

// EveryFinding yields the findings in order, along with those that they stand
// for. Each is valid until the next.
func EveryFinding(findings []Finding, yield func(*Finding) bool) error {
	reader, err := newSpoolReader(findings)
	for err == nil && len(findings)+len(reader.records) > 0 {
		var f *Finding
		if len(reader.records) == 0 || len(findings) > 0 && findings[0].rank.compare(reader.records[0].rank) < 0 {
			f, findings = &findings[0], findings[1:]
		} else {
			f, err = reader.next()
		}
		if err == nil && !yield(f) {
			break
		}
	}
	return err
}

// A spoolReader reads back the findings that some others stand for.
type spoolReader struct {
	spool    Spool
	standIns map[uint32]*Finding
	records  []spooled
	data     []byte
	finding  Finding
}

func newSpoolReader(findings []Finding) (*spoolReader, error) {
	r, count := &spoolReader{standIns: map[uint32]*Finding{}}, 0
	for i := range findings {
		if others := findings[i].rest; others != nil {
			r.spool, r.standIns[uint32(others.number)], count = others.spool, &findings[i], count+others.count
		}
	}
	if count == 0 {
		return r, nil
	}
	if r.spool == nil {
		return nil, errors.New("only a sample of the findings was kept")
	}
	r.records = make([]spooled, 0, count)
	return r, r.index()
}

// index fills records, in the order of the report.
func (r *spoolReader) index() error {
	in := bufio.NewReaderSize(io.NewSectionReader(r.spool, 0, math.MaxInt64), 64<<10)
	var head recordHead
	for offset := int64(0); len(r.records) < cap(r.records); {
		if _, err := io.ReadFull(in, head[:]); err != nil {
			return err
		}
		found := spooled{offset: offset + int64(len(head)), number: binary.LittleEndian.Uint32(head[:]), size: binary.LittleEndian.Uint32(head[4:])}
		if standIn := r.standIns[found.number]; standIn != nil {
			found.rank = rank{timeline.Instant(binary.LittleEndian.Uint64(head[12:])), standIn.rank.capture, binary.LittleEndian.Uint32(head[8:])}
			r.records = append(r.records, found)
		}
		if _, err := in.Discard(int(found.size)); err != nil {
			return err
		}
		offset = found.offset + int64(found.size)
	}
	slices.SortFunc(r.records, func(a, b spooled) int { return a.compare(b.rank) })
	return nil
}

// next gives a finding all that has been decided since for the one that stands for it.
func (r *spoolReader) next() (*Finding, error) {
	found := r.records[0]
	r.records, r.data = r.records[1:], slices.Grow(r.data[:0], int(found.size))[:found.size]
	if _, err := r.spool.ReadAt(r.data, found.offset); err != nil {
		return nil, err
	}
	f, standIn, steps := &r.finding, r.standIns[found.number], r.finding.Evidence
	*f = *standIn
	f.Evidence, f.Code, f.rest, f.rank = steps, nil, nil, found.rank
	c := codec{reading: true, in: string(r.data)}
	c.finding(f)
	f.Caller += standIn.Caller - standIn.rest.caller
	if standIn.Code != standIn.rest.code {
		f.Code = standIn.Code
	}
	return f, nil
}
