package attempt

import "retrylint/timeline"

// A Key says which request something is, whoever sent it, and without what
// changes from one attempt to the next.
type Key struct {
	// Resource is the host and path. Route adds the method and query, and
	// Request the body.
	Resource, Route, Request uint64
}

// KeyOf identifies a request that was sent at a time, just as the analysis does.
func (o Options) KeyOf(request *timeline.Request, sent timeline.Instant) Key {
	var id identity
	var facts Facts
	id.start(&timeline.Exchange{Request: *request, Sent: sent}, o.Volatile)
	for name, value := range request.Header.All() {
		id.readHeader(name, value)
	}
	id.describe(&facts, request.Method, request.Target, request.Body)
	return facts.Key
}
