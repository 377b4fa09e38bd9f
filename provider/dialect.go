package provider

import (
	"slices"
	"strings"
	"sync"
)

// A dialect is how one API departs from plain HTTP. It is recognised by any of
// its hosts, its marks or its shape, so that gateways and mocks count.
type dialect struct {
	name string
	// source is what it was last checked against.
	source string
	// hosts are names or, with a leading dot, their endings.
	hosts []string
	// marks are response fields that only this API sends.
	marks []string
	// shape recognises an answer by anything else. It may be nil.
	shape func(*answer) bool
	// scope is how far a throttle reaches unless refine says otherwise.
	scope Scope
	// resets says that the API documents its X-RateLimit-Reset.
	resets bool
	// bodyDecides are the statuses whose meaning only the body gives.
	bodyDecides []int
	// refine corrects the signal that plain HTTP gives an error. It may be nil.
	refine func(*answer, *Signal)
}

// dialects are tried in order. Those that other APIs are hosted on or borrow a
// shape from come after the borrowers.
var dialects = []*dialect{
	&otlp, &grpc, &remoteWrite, &elasticsearch, &gitHub, &stripe, &anthropic, &azureOpenAI, &gemini, &openAI, &google,
	&sharePoint, &cosmos, &azureStorage, &resourceManager, &graph, &slack, &discord, &shopify,
	&gitLab, &atlassian, &cloudflare, &kubernetes, &dockerHub, &salesforce, &meta, &hubSpot, &xAPI, &aws,
}

// plainHTTP is the dialect of an API that we do not know.
var plainHTTP dialect

// ranks gives the place in dialects of the first that has a host, or a mark.
var ranks = sync.OnceValues(func() (byHost, byMark map[string]int) {
	byHost, byMark = map[string]int{}, map[string]int{}
	for rank, d := range slices.Backward(dialects) {
		for _, host := range d.hosts {
			byHost[host] = rank
		}
		for _, mark := range d.marks {
			byMark[mark] = rank
		}
	}
	return byHost, byMark
})

func dialectOf(a *answer) *dialect {
	byHost, byMark := ranks()
	first := len(dialects)
	consider := func(ranks map[string]int, name string) {
		if rank, known := ranks[name]; known {
			first = min(first, rank)
		}
	}
	host := withoutPort(a.request.Host)
	for i := range len(host) {
		if i == 0 || host[i] == '.' {
			consider(byHost, host[i:])
		}
	}
	for _, f := range a.fields {
		consider(byMark, f.name)
	}
	for rank, d := range dialects {
		if rank == first || d.shape != nil && d.shape(a) {
			return d
		}
	}
	return &plainHTTP
}

func (d *dialect) serves(host string) bool {
	host = withoutPort(host)
	return slices.ContainsFunc(d.hosts, func(known string) bool {
		return host == known || known[0] == '.' && strings.HasSuffix(host, known)
	})
}

func withoutPort(host string) string {
	if colon := strings.IndexByte(host, ':'); colon >= 0 {
		return host[:colon]
	}
	return host
}

// throttle makes the signal a temporary refusal.
func (s *Signal) throttle(reason string) { s.Kind, s.Reason = Throttled, reason }

// stop makes the signal a refusal that waiting cannot fix.
func (s *Signal) stop(reason string, scope Scope) {
	s.Kind, s.Reason, s.Scope = QuotaSpent, reason, scope
}

// offer sets the hint unless there is one already.
func (s *Signal) offer(hint Hint) {
	if s.Hint.Source == NoHint {
		s.Hint = hint
	}
}
