// Package keylog reads TLS secrets in the SSLKEYLOGFILE format.
package keylog

import (
	"bytes"
	"encoding/hex"
	"maps"

	"retrylint/timeline"
)

// A Random is the ClientHello's random value, which names a connection.
type Random [32]byte

// A Label says what a secret protects.
type Label uint8

// The secrets that decryption needs.
const (
	Master Label = iota
	ClientEarly
	ClientHandshake
	ServerHandshake
	ClientTraffic
	ServerTraffic
)

const (
	// TLS secrets are as long as a SHA-256 or a SHA-384 digest.
	shortSecret, longSecret = 32, 48
	// generationSize is how many connections' secrets, of those that arrive
	// while reading, are sure to be kept. It keeps memory flat on a live pipe.
	generationSize = 50_000
)

// secrets holds, for each connection, entries of label, length and secret in
// one slice: a fraction of the memory of a map entry for each secret.
type secrets map[Random][]byte

// A Log is a set of secrets that may grow. It is for one goroutine at a time.
type Log struct {
	// initial is what the files held when they were opened. Later secrets go
	// to recent, which replaces older when it is full.
	initial, older, recent secrets

	files []*file
	given bool
	grown bool
}

// New returns a log with no secrets.
func New() *Log { return &Log{recent: secrets{}} }

// Fork returns a log with the same secrets and files, for another goroutine.
// Logs may be forked at once, as long as the original does not change.
func (l *Log) Fork() *Log {
	fork := &Log{initial: l.initial, older: l.older, recent: maps.Clone(l.recent), given: l.given}
	for _, f := range l.files {
		fork.files = append(fork.files, &file{path: f.path, seen: f.seen, offset: f.offset})
	}
	return fork
}

// Add reads the whole text of a key log, such as a pcapng secrets block.
func (l *Log) Add(text []byte) {
	l.given = true
	source := newSource(l)
	_, _ = source.Write(text)
	source.peekLastLine()
}

// Secret returns a connection's secret, or nil. The last one logged counts.
func (l *Log) Secret(label Label, random Random) (secret []byte) {
	for _, generation := range [...]secrets{l.initial, l.older, l.recent} {
		for entries := generation[random]; len(entries) > 0; {
			end := 2 + int(entries[1])
			if Label(entries[0]) == label {
				secret = entries[2:end]
			}
			entries = entries[end:]
		}
	}
	return secret
}

// HasTraffic reports whether both sides' TLS 1.3 traffic secrets are logged.
// They are the last that a connection logs.
func (l *Log) HasTraffic(random Random) bool {
	return l.Secret(ClientTraffic, random) != nil && l.Secret(ServerTraffic, random) != nil
}

// WhyMissing explains the lack of a secret that a connection needs.
func (l *Log) WhyMissing(random Random) (kind timeline.NoteKind, detail string) {
	switch {
	case !l.given:
		return timeline.NoKeys, ""
	case len(l.initial)+len(l.recent) == 0:
		return timeline.KeysNotInLog, "it is empty or is not a TLS key log"
	case l.initial[random] != nil || l.older[random] != nil || l.recent[random] != nil:
		return timeline.KeysNotInLog, "it has only some of a connection's secrets"
	}
	return timeline.KeysNotInLog, ""
}

// addLine skips what it does not know, as the format requires.
func (l *Log) addLine(line []byte) {
	fields := bytes.Fields(line)
	if len(fields) != 3 {
		return
	}
	var random Random
	var secret [longSecret]byte
	label, known := parseLabel(fields[0])
	size := len(fields[2]) / 2
	if !known || len(fields[1]) != 2*len(random) || size != longSecret && (size != shortSecret || label == Master) {
		return
	}
	if decodeHex(random[:], fields[1]) && decodeHex(secret[:], fields[2]) {
		l.store(label, random, secret[:size])
	}
}

func decodeHex(dst, text []byte) bool {
	_, err := hex.Decode(dst, text)
	return err == nil
}

func (l *Log) store(label Label, random Random, secret []byte) {
	if bytes.Equal(l.Secret(label, random), secret) {
		return
	}
	if l.initial != nil && len(l.recent) >= generationSize {
		l.older, l.recent = l.recent, secrets{}
	}
	l.recent[random] = bytes.Join([][]byte{l.recent[random], {byte(label), byte(len(secret))}, secret}, nil)
	l.grown = true
}

func parseLabel(name []byte) (Label, bool) {
	switch string(name) {
	case "CLIENT_RANDOM":
		return Master, true
	case "CLIENT_EARLY_TRAFFIC_SECRET":
		return ClientEarly, true
	case "CLIENT_HANDSHAKE_TRAFFIC_SECRET":
		return ClientHandshake, true
	case "SERVER_HANDSHAKE_TRAFFIC_SECRET":
		return ServerHandshake, true
	case "CLIENT_TRAFFIC_SECRET_0":
		return ClientTraffic, true
	case "SERVER_TRAFFIC_SECRET_0":
		return ServerTraffic, true
	}
	return 0, false
}
