// Package baseline records the faults that a team already knows, so that only
// new ones fail a run.
package baseline

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"retrylint/analyze"
)

// version changes when a file of the old form would match other findings.
const version = 1

type file struct {
	Version int     `json:"version"`
	Faults  []Fault `json:"faults"`
}

// A Baseline is a set of known faults.
type Baseline struct{ known map[Fault]bool }

// Of accepts the faults behind the findings. Those that are only possible are
// left out: they fail nothing, and accepting one would excuse the same fault
// once it is proved.
func Of(findings []analyze.Finding) *Baseline {
	known := map[Fault]bool{}
	for i := range findings {
		if findings[i].Confidence != analyze.Possible {
			known[FaultOf(&findings[i])] = true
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
	known := make(map[Fault]bool, len(stored.Faults))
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
	return err
}

// Apply takes the known findings out of a result and returns their number.
func (b *Baseline) Apply(result *analyze.Result) (known int) {
	return result.Drop(func(finding *analyze.Finding) bool { return b.known[FaultOf(finding)] })
}

// Write lists the faults in order, so that a change makes a small diff.
func (b *Baseline) Write(w io.Writer) error {
	stored := file{version, slices.SortedFunc(maps.Keys(b.known), compareFaults)}
	return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.WithIndent("  ")), stored)
}
