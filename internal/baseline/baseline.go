// Package baseline records the faults that a team already knows, so that only
// new ones fail a run.
package baseline

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"encoding/json/jsontext"
	"encoding/json/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"retrylint/analyze"
)

// version changes when a file of the old form would match other findings.
const version = 1

type file struct {
	Version int                   `json:"version"`
	Faults  []analyze.Fingerprint `json:"faults"`
}

// A Baseline is a set of known faults.
type Baseline struct{ known map[analyze.Fingerprint]bool }

// Of accepts the faults behind the findings. Those that are only possible are
// left out: they fail nothing, and accepting one would excuse the same fault
// once it is proved.
func Of(findings []analyze.Finding) *Baseline {
	known := map[analyze.Fingerprint]bool{}
	for i := range findings {
		if findings[i].Confidence != analyze.Possible {
			known[findings[i].Fingerprint()] = true
		}
	}
	return &Baseline{known}
}

// Load reads a file that Write wrote.
func Load(path string) (*Baseline, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the baseline: %w (--write-baseline makes one)", err)
	}
	defer f.Close()
	baseline, err := read(f)
	if err != nil {
		return nil, fmt.Errorf("baseline %s: %w", path, err)
	}
	return baseline, nil
}

func read(r io.Reader) (*Baseline, error) {
	text, err := io.ReadAll(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	var stored file
	if err := json.Unmarshal(text, &stored); err != nil {
		return nil, fmt.Errorf("not a file made by --write-baseline: %w", withLine(err, text))
	}
	switch stored.Version {
	case version:
	case 0:
		return nil, errors.New("not a file made by --write-baseline: it has no version")
	default:
		return nil, fmt.Errorf("the file is version %d, and this retrylint reads version %d", stored.Version, version)
	}
	known := make(map[analyze.Fingerprint]bool, len(stored.Faults))
	for i, fault := range stored.Faults {
		if _, err := analyze.ParseLevel(fault.Level); err != nil {
			return nil, fmt.Errorf("fault %d: %w", i+1, err)
		}
		known[fault] = true
	}
	return &Baseline{known}, nil
}

// withLine turns the offset of a slip, as an edit or a merge leaves, into a line.
func withLine(err error, text []byte) error {
	if slip, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("line %d: %w", bytes.Count(text[:slip.ByteOffset], []byte("\n"))+1, slip.Err)
	}
	return errors.New("its JSON has another shape")
}

// Add accepts the faults of another baseline too.
func (b *Baseline) Add(other *Baseline) { maps.Copy(b.known, other.known) }

// Empty reports whether no fault is accepted.
func (b *Baseline) Empty() bool { return len(b.known) == 0 }

// Apply takes the known findings out of a result and returns their number.
func (b *Baseline) Apply(result *analyze.Result) (known int) {
	return result.Drop(func(finding *analyze.Finding) bool { return b.known[finding.Fingerprint()] })
}

// Unmatched counts the known faults that none of the findings shows.
func (b *Baseline) Unmatched(findings []analyze.Finding) int {
	unmatched := maps.Clone(b.known)
	for i := range findings {
		delete(unmatched, findings[i].Fingerprint())
	}
	return len(unmatched)
}

// Write lists the faults in order, so that a change makes a small diff.
func (b *Baseline) Write(w io.Writer) error {
	stored := file{version, slices.SortedFunc(maps.Keys(b.known), compareFaults)}
	return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.WithIndent("  ")), stored)
}

func compareFaults(a, b analyze.Fingerprint) int {
	return cmp.Or(
		cmp.Compare(a.Host, b.Host), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Method, b.Method),
		cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Level, b.Level),
	)
}
