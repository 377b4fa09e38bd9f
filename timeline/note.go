package timeline

// A Note records something in the input that could not be checked.
type Note struct {
	Kind NoteKind
	// Count is how many times it happened; 0 counts as 1.
	Count int
	// Host is the server's name or, failing that, its address, in the form of
	// Request.Host. It is "" when the note is about no one server.
	Host string
	// Client is the client's address, if the note is about one connection.
	Client string
	// Since and At bound the time in which traffic went unread, where known.
	Since, At Instant
	Origin    Origin
	// Detail is the reader's own few words on the cause. It never holds
	// captured text, and takes few values, since equal notes are counted together.
	Detail string
}

// A NoteKind is a cause of not seeing. Its value appears in reports.
type NoteKind string

// The kinds of Note.
const (
	// NoKeys is an encrypted connection when no key log was given.
	NoKeys NoteKind = "no-keys"
	// KeysNotInLog is an encrypted connection that the key log does not cover.
	KeysNotInLog NoteKind = "keys-not-in-log"
	// WrongKeys is a connection whose logged keys do not decrypt it.
	WrongKeys NoteKind = "wrong-keys"
	// Undecryptable is an encrypted connection that no key could open: its
	// handshake was not captured, or its cipher is not supported.
	Undecryptable NoteKind = "undecryptable"
	// Undecoded is HTTP traffic that was given up or is in a form not decoded.
	Undecoded NoteKind = "undecoded"
	// Gap is lost bytes that may have held whole messages.
	Gap NoteKind = "gap"
	// LostExchanges is how many exchanges the gaps took, wholly or in part. It is
	// an estimate, and leaves out what the capture's start and end cut.
	LostExchanges NoteKind = "lost-exchanges"
	// BodyGap is lost bytes that lay inside a body.
	BodyGap NoteKind = "body-gap"
	// UnrecordedBody is a response whose meaning lies in a body that the input lacks.
	UnrecordedBody NoteKind = "unrecorded-body"
	// ShortPackets is packets cut by the capture's snap length.
	ShortPackets NoteKind = "short-packets"
	// CutOff is an input that ends inside its last packet.
	CutOff NoteKind = "cut-off"
	// OrphanResponse is a response whose request is not in the input.
	OrphanResponse NoteKind = "orphan-response"
	// LostResponse is a request whose response is not in the input.
	LostResponse NoteKind = "lost-response"
	// CancelledRequest is a request that the client gave up or blocked.
	CancelledRequest NoteKind = "cancelled"
	// UnreadableEntry is a HAR entry or packet that makes no sense.
	UnreadableEntry NoteKind = "unreadable-entry"
	// Untimed is a HAR entry with no usable time.
	Untimed NoteKind = "untimed"
	// ClockStep is a capture clock that jumped backwards, from Since to At.
	ClockStep NoteKind = "clock-step"
	// OverLimit is traffic left unread because it passed one of our limits.
	OverLimit NoteKind = "over-limit"
	// Damaged is an input that could not be read to its end.
	Damaged NoteKind = "damaged"
)

// Encrypted reports whether the kind stands for encrypted traffic left unread.
func (k NoteKind) Encrypted() bool {
	return k == NoKeys || k == KeysNotInLog || k == WrongKeys || k == Undecryptable
}
