package devproxy

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"retrylint/proxy/fault"
)

// genericErrors is GenericRandomErrorPlugin.
type genericErrors struct {
	entries []errorEntry
	rate    float64
	wait    time.Duration
	dice    *rand.Rand
	holds   holds
}

type errorEntry struct {
	Request   struct{ URL, Method, BodyFragment string }
	Responses []*response
}

func (l *loader) genericErrors(section string) (fault.Plan, error) {
	settings := struct {
		ErrorsFile          string
		Rate                float64
		RetryAfterInSeconds int
	}{"errors.json", 50, 5}
	if err := l.section(section, &settings); err != nil {
		return nil, err
	}
	entries, err := readErrors(resolve(l.dir, settings.ErrorsFile))
	if err != nil {
		return nil, err
	}
	wait := cmp.Or(l.options.Wait, seconds(settings.RetryAfterInSeconds))
	return &genericErrors{entries, l.failureRate(settings.Rate), wait, l.dice, l.holds}, nil
}

func readErrors(path string) ([]errorEntry, error) {
	var file struct {
		Errors []errorEntry
		// Responses is the older layout, which applies to every request.
		Responses []*response
	}
	if err := readFile(path, &file); err != nil {
		return nil, err
	}
	if len(file.Responses) > 0 {
		file.Errors = append(file.Errors, errorEntry{Responses: file.Responses})
	}
	if len(file.Errors) == 0 {
		return nil, fmt.Errorf("%s lists no errors", path)
	}
	for _, entry := range file.Errors {
		for _, canned := range entry.Responses {
			if canned == nil {
				return nil, fmt.Errorf("%s: a response is null", path)
			}
			if err := canned.prepare(filepath.Dir(path), http.StatusBadRequest); err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
		}
	}
	return file.Errors, nil
}

func (p *genericErrors) Decide(r fault.Request) fault.Decision {
	for _, entry := range p.entries {
		if !entry.appliesTo(r) {
			continue
		}
		if len(entry.Responses) == 0 || p.dice.Float64() >= p.rate {
			break
		}
		decision := entry.Responses[p.dice.IntN(len(entry.Responses))].decision(p.wait)
		if decision.Reply.Status == http.StatusTooManyRequests {
			p.holds.start(r, r.Path(), decision.Wait)
		}
		return decision
	}
	return fault.Decision{}
}

func (e errorEntry) appliesTo(r fault.Request) bool {
	want := e.Request
	return matches(cmp.Or(want.URL, "*"), r.URL()) &&
		(want.Method == "" || strings.EqualFold(want.Method, r.Method)) &&
		(r.Method == http.MethodGet || bytes.Contains(bytes.ToLower(r.Body.Data), []byte(strings.ToLower(want.BodyFragment))))
}
