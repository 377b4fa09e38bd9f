package attempt

import (
	"encoding/json"

	"retrylint/provider"
	"retrylint/redact"
	"retrylint/timeline"
)

// A Sanitiser makes exchanges fit to share: free of credentials and bodies,
// yet leading to the same findings.
type Sanitiser struct {
	describer            *Describer
	headers              redact.HeaderFilter
	callers, credentials labels
}

// labels numbers digests in order of appearance, from 1. None stays 0.
type labels map[uint64]uint64

func (l labels) of(digest uint64) uint64 {
	if digest != 0 && l[digest] == 0 {
		l[digest] = uint64(len(l) + 1)
	}
	return l[digest]
}

// NewSanitiser returns a sanitiser for one output file.
func NewSanitiser(dialects *provider.Set, options Options) *Sanitiser {
	return &Sanitiser{describer: NewDescriber(dialects, options), callers: labels{}, credentials: labels{}}
}

// Sanitise returns a copy of the exchange that holds its facts in Saved.
func (s *Sanitiser) Sanitise(exchange *timeline.Exchange) (*timeline.Exchange, error) {
	facts, _, err := s.describer.facts(exchange)
	if err != nil {
		return nil, err
	}
	saved := saveFacts(&facts)
	saved.Version, saved.SDK, saved.Browser = savedVersion, facts.SDK.String(), facts.SDK.Browser
	saved.Caller, saved.Credential = s.callers.of(facts.Caller), s.credentials.of(facts.Credential)
	if facts.Batch != nil {
		for _, it := range facts.Batch.Items {
			saved.Items = append(saved.Items, savedItem{it.Method, redact.Target(it.Target), it.Status, saveFacts(&it.Facts)})
		}
	}
	request, response := &exchange.Request, &exchange.Response
	clean := *exchange
	clean.Client, clean.Code, clean.Outcome = "", nil, outcomeOf(exchange)
	clean.Request = timeline.Request{
		Method: request.Method, Scheme: request.Scheme, Host: request.Host,
		Target: redact.Target(request.Target), Header: s.headers.Apply(request.Header),
	}
	clean.Response = timeline.Response{Status: response.Status, Header: s.headers.Apply(response.Header)}
	clean.Saved, err = json.Marshal(saved)
	return &clean, err
}
