package timeline

import (
	"cmp"
	"fmt"
	"slices"
)

// maxHostsPerNote keeps the notes of a capture with endless hosts bounded.
const maxHostsPerNote = 50

// A BlindSpot is all the notes of one kind and cause.
type BlindSpot struct {
	Kind   NoteKind
	Detail string
	Count  int
	// Hosts are the first servers concerned, sorted.
	Hosts []string
	// Origin is where it first happened.
	Origin Origin
}

// Coverage gathers notes into blind spots. The zero value is ready for use.
type Coverage struct{ spots []BlindSpot }

// Add counts a note.
func (c *Coverage) Add(note Note) {
	spot := c.spotFor(note)
	spot.Count += max(note.Count, 1)
	spot.addHost(note.Host)
}

func (c *Coverage) spotFor(note Note) *BlindSpot {
	i, found := slices.BinarySearchFunc(c.spots, note, func(spot BlindSpot, note Note) int {
		return cmp.Or(cmp.Compare(spot.Kind, note.Kind), cmp.Compare(spot.Detail, note.Detail))
	})
	if !found {
		c.spots = slices.Insert(c.spots, i, BlindSpot{Kind: note.Kind, Detail: note.Detail, Origin: note.Origin})
	}
	return &c.spots[i]
}

func (s *BlindSpot) addHost(host string) {
	if at, known := slices.BinarySearch(s.Hosts, host); !known && host != "" && len(s.Hosts) < maxHostsPerNote {
		s.Hosts = slices.Insert(s.Hosts, at, host)
	}
}

// Merge counts the notes behind a blind spot of another input.
func (c *Coverage) Merge(other BlindSpot) {
	spot := c.spotFor(Note{Kind: other.Kind, Detail: other.Detail, Origin: other.Origin})
	spot.Count += other.Count
	for _, host := range other.Hosts {
		spot.addHost(host)
	}
}

// BlindSpots returns what was gathered, in a fixed order.
func (c *Coverage) BlindSpots() []BlindSpot { return slices.Clone(c.spots) }

// Message says in a sentence what went unchecked. It names no host.
func (s BlindSpot) Message() string {
	text := noteTexts[s.Kind]
	noun := text.many
	if s.Count == 1 {
		noun = text.one
	}
	message := fmt.Sprintf("%d %s %s", s.Count, noun, text.predicate)
	if s.Detail != "" {
		message += ": " + s.Detail
	}
	return message + "."
}

type noteText struct{ one, many, predicate string }

var noteTexts = map[NoteKind]noteText{
	NoKeys:           {"encrypted connection", "encrypted connections", "went unread, with no key log given"},
	KeysNotInLog:     {"encrypted connection", "encrypted connections", "went unread, with keys missing from the key log"},
	WrongKeys:        {"encrypted connection", "encrypted connections", "did not decrypt with the logged keys"},
	Undecryptable:    {"encrypted connection", "encrypted connections", "could not be decrypted"},
	Undecoded:        {"part of the traffic", "parts of the traffic", "could not be decoded"},
	Gap:              {"gap", "gaps", "in the capture may hide requests or responses"},
	LostExchanges:    {"exchange", "exchanges", "or so went missing with dropped packets"},
	BodyGap:          {"gap", "gaps", "in the capture fell inside a body"},
	UnrecordedBody:   {"response", "responses", "lacked the body, which may tell of a throttle or a spent quota"},
	ShortPackets:     {"packet", "packets", "lost bytes to the snap length"},
	CutOff:           {"input", "inputs", "ended inside the last packet"},
	OrphanResponse:   {"response", "responses", "had no request in the capture"},
	LostResponse:     {"request", "requests", "had no response in the capture"},
	CancelledRequest: {"request", "requests", "ended cancelled or blocked by the client"},
	UnreadableEntry:  {"entry", "entries", "could not be read"},
	Untimed:          {"entry", "entries", "had no usable time"},
	ClockStep:        {"backward step", "backward steps", "of the capture's clock left the waits nearby unjudged"},
	OverLimit:        {"part of the traffic", "parts of the traffic", "passed a limit of retrylint"},
	Damaged:          {"input", "inputs", "could not be read to the end"},
}
