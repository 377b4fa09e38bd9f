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
	i, found := slices.BinarySearchFunc(c.spots, note, func(spot BlindSpot, note Note) int {
		return cmp.Or(cmp.Compare(spot.Kind, note.Kind), cmp.Compare(spot.Detail, note.Detail))
	})
	if !found {
		c.spots = slices.Insert(c.spots, i, BlindSpot{Kind: note.Kind, Detail: note.Detail, Origin: note.Origin})
	}
	spot := &c.spots[i]
	spot.Count += max(note.Count, 1)
	if at, known := slices.BinarySearch(spot.Hosts, note.Host); !known && note.Host != "" && len(spot.Hosts) < maxHostsPerNote {
		spot.Hosts = slices.Insert(spot.Hosts, at, note.Host)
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

// Advice says how to see it next time, one step to an element. It may be empty.
func (s BlindSpot) Advice() []string { return noteTexts[s.Kind].advice }

type noteText struct {
	one, many, predicate string
	advice               []string
}

var keyRecipes = []string{
	"Log the TLS keys while you capture, then add --keylog keys.log:",
	"Python, curl, browsers: SSLKEYLOGFILE=keys.log",
	"Node: NODE_OPTIONS=--tls-keylog=keys.log",
	"Go: set KeyLogWriter in the tls.Config",
	"Or do without a capture: retrylint run -- YOUR COMMAND",
}

var captureAgain = []string{"Capture again with a larger buffer and whole packets: tcpdump -B 65536 -s 0"}

var noteTexts = map[NoteKind]noteText{
	NoKeys: {"encrypted connection", "encrypted connections", "went unread, with no key log given", keyRecipes},
	KeysNotInLog: {"encrypted connection", "encrypted connections", "went unread, with keys missing from the key log",
		append([]string{"The key log must come from the same run and the same program."}, keyRecipes...)},
	WrongKeys: {"encrypted connection", "encrypted connections", "did not decrypt with the logged keys",
		[]string{"The key log or the capture was altered. Record both again in one run."}},
	Undecryptable: {"encrypted connection", "encrypted connections", "could not be decrypted",
		append([]string{"Start the capture before the program connects."}, keyRecipes...)},
	Undecoded: {"part of the traffic", "parts of the traffic", "could not be decoded", nil},
	Gap:       {"gap", "gaps", "in the capture may hide requests or responses", captureAgain},
	BodyGap:   {"gap", "gaps", "in the capture fell inside a body", nil},
	UnrecordedBody: {"response", "responses", "lacked the body, which may tell of a throttle or a spent quota",
		[]string{"Save the capture with response bodies."}},
	ShortPackets:     {"packet", "packets", "lost bytes to the snap length", captureAgain},
	CutOff:           {"input", "inputs", "ended inside the last packet", nil},
	OrphanResponse:   {"response", "responses", "had no request in the capture", []string{"Capture both directions, from before the program starts."}},
	LostResponse:     {"request", "requests", "had no response in the capture", nil},
	CancelledRequest: {"request", "requests", "ended cancelled or blocked by the client", nil},
	UnreadableEntry:  {"entry", "entries", "could not be read", nil},
	Untimed:          {"entry", "entries", "had no usable time", nil},
	ClockStep:        {"backward step", "backward steps", "of the capture's clock left the waits nearby unjudged", nil},
	OverLimit:        {"part of the traffic", "parts of the traffic", "passed a limit of retrylint", nil},
	Damaged:          {"input", "inputs", "could not be read to the end", nil},
}
