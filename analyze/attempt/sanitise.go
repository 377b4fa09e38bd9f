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
	// Capture numbers the input of the next exchange. No two share a caller.
	Capture uint64

	describer                      *Describer
	headers                        redact.HeaderFilter
	callers, credentials, requests labels
}

// NewSanitiser returns a sanitiser for one output file.
func NewSanitiser(dialects *provider.Set, options Options) *Sanitiser {
	return &Sanitiser{describer: NewDescriber(dialects, options)}
}

// Sanitise returns a copy of the exchange that holds its facts in Saved.
func (s *Sanitiser) Sanitise(exchange *timeline.Exchange) (*timeline.Exchange, error) {
	facts, _, err := s.describer.facts(exchange)
	if err != nil {
		return nil, err
	}
	saved := s.save(facts)
	saved.Version, saved.SDK, saved.Browser = savedVersion, facts.SDK.String(), facts.SDK.Browser
	saved.Caller, saved.Credential = s.callers.of(Mix(facts.Caller, s.Capture), true), s.credentials.of(facts.Credential, true)
	if facts.Batch != nil {
		for _, item := range facts.Batch.Items {
			it := facts.Batch.whole(item)
			saved.Items = append(saved.Items, savedItem{it.method, redact.Target(it.target), it.status, s.save(it.Facts)})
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

func (s *Sanitiser) save(facts Facts) savedFacts {
	lasting := facts.Signal.Kind != provider.Success || facts.Signal.Hint.Wait > 0 || facts.Stream != nil || facts.Grant != provider.NoGrant
	label := func(digest uint64) uint64 { return s.requests.of(digest, lasting) }
	facts.replaceDigests(label)
	// A size is only ever compared, and would give away the length of a secret.
	facts.BodySize = uint32(label(uint64(facts.BodySize)))
	return saveFacts(&facts)
}
