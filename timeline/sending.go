package timeline

// A Sending is a request as both its sender and the proxy can name it.
type Sending struct {
	// Port is the client's end of the connection.
	Port   uint16
	Method string
	// Target is the path and query, as sent.
	Target string
	// Multiplexed says that the connection can carry several requests at once.
	Multiplexed bool
}
