package analyze

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"retrylint/redact"
	"retrylint/timeline"
)

const (
	// Past these counts, endpoints share one row of the summary: first those
	// where nothing failed, then all.
	maxHealthyEndpoints = 2000
	maxEndpoints        = 20000
	maxSites            = 1 << 14
)

// A site is a host, shared by all attempts that go to it.
type site struct {
	host    string
	digest  uint64
	inScope bool
	// lastAnswered shows whether requests to it overlap.
	lastAnswered timeline.Instant
	// lastSignedIn is when the latest request with a credential left.
	lastSignedIn timeline.Instant
}

// observe tells an attempt what went on at its host before it.
func (s *site) observe(attempt *Attempt) {
	attempt.busy, attempt.lastSignedIn = attempt.Issued < s.lastAnswered, s.lastSignedIn
	s.lastAnswered = attempt.Answered
	if attempt.Credential != 0 {
		s.lastSignedIn = attempt.Sent
	}
}

type endpointTally struct {
	EndpointSummary
	requests int
	policy   policy
	// schedules counts the calls that had enough waits of their own to judge.
	schedules int
}

// endpoints keeps the tally of each endpoint.
type endpoints struct {
	inScope func(host string) bool
	sites   map[string]*site
	byKey   map[uint64]*endpointTally
	byName  map[Endpoint]*endpointTally
	scratch []byte
}

func newEndpoints(inScope func(host string) bool) *endpoints {
	return &endpoints{
		inScope: inScope, sites: map[string]*site{},
		byKey: map[uint64]*endpointTally{}, byName: map[Endpoint]*endpointTally{},
	}
}

func (e *endpoints) site(host string) *site {
	s := e.sites[host]
	if s == nil {
		if len(e.sites) == maxSites {
			clear(e.sites)
		}
		s = &site{host: strings.Clone(host), digest: digestOf(host), inScope: e.inScope == nil || e.inScope(host)}
		e.sites[s.host] = s
	}
	return s
}

// place finds the endpoint of an attempt whose site and target are set.
func (e *endpoints) place(attempt *Attempt, method string) {
	path := attempt.path()
	e.scratch = timeline.AppendPathTemplate(append(e.scratch[:0], method...), path)
	attempt.endpointKey = mix(attempt.site.digest, xxhash.Sum64(e.scratch))
	if attempt.endpoint = e.byKey[attempt.endpointKey]; attempt.endpoint != nil {
		return
	}
	room := maxHealthyEndpoints
	if attempt.Failed() || attempt.Hinted() {
		room = maxEndpoints
	}
	if len(e.byKey) >= room {
		attempt.endpoint = e.named(Endpoint{Method: method, Host: "*", Path: "/*"})
		return
	}
	attempt.endpoint = e.named(endpointOf(method, attempt.site.host, path))
	e.byKey[attempt.endpointKey] = attempt.endpoint
}

func endpointOf(method, host, path string) Endpoint {
	return Endpoint{Method: method, Host: host, Path: timeline.PathTemplate(redact.Path(path))}
}

func (e *endpoints) named(name Endpoint) *endpointTally {
	tally := e.byName[name]
	if tally == nil {
		name.Method = strings.Clone(name.Method)
		tally = &endpointTally{EndpointSummary: EndpointSummary{Endpoint: name}}
		e.byName[name] = tally
	}
	return tally
}

func (e *endpoints) summaries() []EndpointSummary {
	var rows []EndpointSummary
	for _, tally := range e.byName {
		if tally.requests > 0 {
			tally.Calls, tally.Policy = tally.requests-tally.Retries, tally.policy.String()
			rows = append(rows, tally.EndpointSummary)
		}
	}
	slices.SortFunc(rows, func(a, b EndpointSummary) int {
		return cmp.Or(
			cmp.Compare(b.Findings, a.Findings), cmp.Compare(b.Throttles, a.Throttles), cmp.Compare(b.Retries, a.Retries),
			cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.Host, b.Host), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Method, b.Method),
		)
	})
	return rows
}
