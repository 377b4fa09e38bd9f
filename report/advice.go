package report

import "retrylint/timeline"

var keyRecipes = []string{
	"Log the TLS keys while you capture, then add --keylog keys.log:",
	"Python, curl, browsers: SSLKEYLOGFILE=keys.log",
	"Node: NODE_OPTIONS=--tls-keylog=keys.log",
	"Go: set KeyLogWriter in the tls.Config",
	"Or do without a capture: retrylint run -- YOUR COMMAND",
}

var captureAgain = []string{"Capture again with a larger buffer and whole packets: tcpdump -B 65536 -s 0, without --immediate-mode"}

// adviceOn says how to see next time what went unread, one step to an element.
var adviceOn = map[timeline.NoteKind][]string{
	timeline.NoKeys:         keyRecipes,
	timeline.KeysNotInLog:   append([]string{"The key log must come from the same run and the same program."}, keyRecipes...),
	timeline.WrongKeys:      {"The key log or the capture was altered. Record both again in one run."},
	timeline.Undecryptable:  append([]string{"Start the capture before the program connects."}, keyRecipes...),
	timeline.Gap:            captureAgain,
	timeline.LostExchanges:  captureAgain,
	timeline.UnrecordedBody: {"Save the capture with response bodies."},
	timeline.ShortPackets:   captureAgain,
	timeline.OrphanResponse: {"Capture both directions, from before the program starts."},
}
