package input

import (
	"cmp"
	"io"
	"iter"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"retrylint/pcap"
)

// A rotation sorts files of packets into captures. One file goes on in another
// that begins after its end, if their names are those of rotated files, or if
// a connection runs from the one into the other.
type rotation struct {
	reader *Reader
	// waiting files are closed, so that a large directory is not open all at once.
	waiting  []waitingFile
	unopened []unopenedFile
}

type waitingFile struct {
	name, series string
	opening      pcap.Opening
}

type unopenedFile struct {
	name string
	err  error
}

func (r *rotation) add(s *source) {
	r.waiting = append(r.waiting, waitingFile{s.name, seriesOf(s.name), pcap.ReadOpening(s.content)})
	_ = s.close()
}

// firstPieces yields the start of each capture, which takes its further pieces
// from those that wait while it is read.
func (r *rotation) firstPieces() iter.Seq[*source] {
	return func(yield func(*source) bool) {
		slices.SortStableFunc(r.waiting, func(a, b waitingFile) int { return cmp.Compare(a.opening.At, b.opening.At) })
		for len(r.waiting) > 0 {
			s := r.take(0)
			if s == nil {
				continue
			}
			s.next = func(ending pcap.Ending) (string, io.Reader) { return r.advance(s, ending) }
			if !yield(s) {
				return
			}
		}
	}
}

// advance moves a source on to its next piece, if it has one.
func (r *rotation) advance(s *source, ending pcap.Ending) (name string, content io.Reader) {
	series := seriesOf(s.name)
	i := slices.IndexFunc(r.waiting, func(w waitingFile) bool {
		return ending.Precedes(w.opening) && (w.series == series && w.name != s.name || ending.RunsInto(w.opening))
	})
	if i < 0 {
		return "", nil
	}
	piece := r.take(i)
	if piece == nil {
		return "", nil
	}
	_ = s.close()
	s.name, s.close = piece.name, piece.close
	return piece.name, piece.content
}

func (r *rotation) take(i int) *source {
	name := r.waiting[i].name
	r.waiting = slices.Delete(r.waiting, i, i+1)
	s, err := r.reader.open(name)
	if err != nil {
		r.unopened = append(r.unopened, unopenedFile{name, err})
	}
	return s
}

// rotationMarks are what rotation varies in a name.
var rotationMarks = sync.OnceValue(func() *regexp.Regexp {
	const (
		dumpcap = `_\d{5}_\d{14}|_\d{14}_\d{5}`
		date    = `\d{4}\D?[01]\d\D?[0-3]\d\D?[0-2]\d(\D?[0-5]\d){0,2}`
		seconds = `\d{10}`
		clock   = `[0-2]\d\D?[0-5]\d\D?[0-5]\d`
	)
	marks := regexp.MustCompile(strings.Join([]string{dumpcap, date, seconds, clock}, "|"))
	marks.Longest()
	return marks
})

// seriesOf returns the same for the pieces of tcpdump -C, which end in a
// number, and for those of tcpdump -G and dumpcap -b, which hold a time.
func seriesOf(name string) string {
	directory, base := filepath.Split(filepath.Clean(name))
	base = rotationMarks().ReplaceAllString(strings.TrimSuffix(base, ".gz"), "*")
	return directory + strings.TrimRight(base, "0123456789")
}
