package redact

// An editor replaces parts of a text from left to right. It copies nothing
// until a part really changes.
type editor struct {
	text   string
	edited []byte
	// done is how much of text is accounted for in edited.
	done int
}

func (e *editor) replace(start, end int, with string) {
	if e.text[start:end] != with {
		e.edited = append(append(e.edited, e.text[e.done:start]...), with...)
		e.done = end
	}
}

// mask hides a part, unless it is empty.
func (e *editor) mask(start, end int) {
	if start < end {
		e.replace(start, end, Mask)
	}
}

func (e *editor) String() string {
	if e.edited == nil {
		return e.text
	}
	return string(e.edited) + e.text[e.done:]
}
