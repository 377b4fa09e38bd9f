package attempt

import (
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"retrylint/redact"
	"retrylint/timeline"
)

const (
	// Past these counts, endpoints share one Place: first those where nothing
	// failed, then all.
	maxHealthyEndpoints = 2000
	maxEndpoints        = 20000
	maxHosts            = 1 << 14
)

// A Host is shared by all attempts that go to it.
type Host struct {
	Name    string
	Digest  uint64
	InScope bool
	// Local says that it is the client's own machine, on this port.
	Local bool
	Port  uint16
	// SawCredential says that some request to it has shown one.
	SawCredential bool
	// LastUnrecorded is when the latest request left whose body the capture lacks.
	LastUnrecorded timeline.Instant
	// answers counts its responses, from firstAnswered on.
	answers       int
	firstAnswered timeline.Instant
	// lastAnswered shows whether requests to it overlap.
	lastAnswered timeline.Instant
	// lastSignedIn is when the latest request with a credential left.
	lastSignedIn timeline.Instant
}

// Observe tells an attempt what went on at its host before it.
func (h *Host) Observe(a *Attempt) {
	a.Busy, a.LastSignedIn = a.Issued < h.lastAnswered, h.lastSignedIn
	h.lastAnswered = a.Answered
	if h.answers++; h.answers == 1 {
		h.firstAnswered = a.Answered
	}
	h.SawCredential = h.SawCredential || a.Credential != 0
	if a.Credential != 0 {
		h.lastSignedIn = a.Sent
	}
	if a.Body == UnrecordedBody {
		h.LastUnrecorded = a.Sent
	}
}

// UsualInterval returns the mean time between its exchanges, or 0 if it had too few.
func (h *Host) UsualInterval() time.Duration {
	if h.answers < 3 {
		return 0
	}
	return h.lastAnswered.Sub(h.firstAnswered) / time.Duration(h.answers-1)
}

// An Endpoint is a method, host and path template, such as /users/{id}.
type Endpoint struct {
	Method, Host, Path string
}

// String returns the form "GET example.com/users/{id}".
func (e Endpoint) String() string { return e.Method + " " + e.Host + e.Path }

// A Place is an endpoint with its number, from 0 in order of appearance.
type Place struct {
	Endpoint
	Index int
}

// Endpoint returns the attempt's own endpoint, even if it shares its Place.
func (a *Attempt) Endpoint() Endpoint {
	if a.Place.Host == a.Host.Name {
		return a.Place.Endpoint
	}
	return endpointOf(a.Place.Method, a.Host.Name, a.Path())
}

func endpointOf(method, host, path string) Endpoint {
	return Endpoint{Method: method, Host: host, Path: timeline.PathTemplate(redact.Path(path))}
}

// places lets attempts share their hosts and endpoints.
type places struct {
	inScope func(host string) bool
	hosts   map[string]*Host
	byKey   map[uint64]*Place
	byName  map[Endpoint]*Place
	scratch []byte
}

func newPlaces(inScope func(host string) bool) places {
	return places{inScope: inScope, hosts: map[string]*Host{}, byKey: map[uint64]*Place{}, byName: map[Endpoint]*Place{}}
}

// Host returns the host of that name.
func (p *places) Host(name string) *Host {
	h := p.hosts[name]
	if h == nil {
		if len(p.hosts) == maxHosts {
			clear(p.hosts)
		}
		h = &Host{Name: strings.Clone(name), Digest: digestOf(name), InScope: p.inScope == nil || p.inScope(name)}
		h.Port, h.Local = timeline.LocalPort(name)
		p.hosts[h.Name] = h
	}
	return h
}

// locate finds the place of an attempt whose host and target are set.
func (p *places) locate(a *Attempt, method string) {
	path := a.Path()
	p.scratch = timeline.AppendPathTemplate(append(p.scratch[:0], method...), path)
	a.EndpointKey = Mix(a.Host.Digest, xxhash.Sum64(p.scratch))
	if a.Place = p.byKey[a.EndpointKey]; a.Place != nil {
		return
	}
	room := maxHealthyEndpoints
	if a.Failed() || a.Hinted() {
		room = maxEndpoints
	}
	if len(p.byKey) >= room {
		a.Place = p.named(Endpoint{Method: method, Host: "*", Path: "/*"})
		return
	}
	a.Place = p.named(endpointOf(method, a.Host.Name, path))
	p.byKey[a.EndpointKey] = a.Place
}

func (p *places) named(name Endpoint) *Place {
	place := p.byName[name]
	if place == nil {
		name.Method = strings.Clone(name.Method)
		place = &Place{name, len(p.byName)}
		p.byName[name] = place
	}
	return place
}
