package handshake

// maxMessage is above any hello. Only certificates are longer.
const maxMessage = 128 << 10

const headerSize = 4

// A Reader joins the pieces of one side's messages. The zero value is ready.
type Reader struct {
	// partial is the start of a message, of which missing bytes are to come
	// once its header is whole.
	partial []byte
	missing int
}

// Read takes the next bytes and updates the state with each message that they
// complete. It reports whether one was a KeyUpdate.
func (r *Reader) Read(state *State, data []byte) (keyUpdated bool) {
	for len(data) > 0 {
		if len(r.partial) < headerSize {
			r.partial, data = append(r.partial, data[0]), data[1:]
			if len(r.partial) < headerSize {
				continue
			}
			r.missing = int(r.partial[1])<<16 | int(r.partial[2])<<8 | int(r.partial[3])
		}
		n := min(r.missing, len(data))
		if len(r.partial)+n <= maxMessage {
			r.partial = append(r.partial, data[:n]...)
		}
		data, r.missing = data[n:], r.missing-n
		if r.missing == 0 {
			state.read(r.partial[0], r.partial[headerSize:])
			keyUpdated = keyUpdated || r.partial[0] == keyUpdate
			r.partial = nil
		}
	}
	return keyUpdated
}

// Buffered returns the memory that an unfinished message takes.
func (r *Reader) Buffered() int { return cap(r.partial) }
