package devproxy

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"

	"retrylint/provider"
	"retrylint/proxy/fault"
	"retrylint/proxy/mockapi"
)

// graphErrors is GraphRandomErrorPlugin.
type graphErrors struct {
	allowed []int
	rate    float64
	wait    time.Duration
	dice    *rand.Rand
	holds   holds
}

func (l *loader) graphErrors(section string) (fault.Plan, error) {
	settings := struct {
		AllowedErrors       []int
		Rate                float64
		RetryAfterInSeconds int
	}{nil, 50, 5}
	if err := l.section(section, &settings); err != nil {
		return nil, err
	}
	wait := cmp.Or(l.options.Wait, seconds(settings.RetryAfterInSeconds))
	return &graphErrors{settings.AllowedErrors, l.failureRate(settings.Rate), wait, l.dice, l.holds}, nil
}

func (p *graphErrors) Decide(r fault.Request) fault.Decision {
	statuses := p.statusesFor(r.Method)
	if len(statuses) == 0 || p.dice.Float64() >= p.rate {
		return fault.Decision{}
	}
	status := statuses[p.dice.IntN(len(statuses))]
	if status != http.StatusTooManyRequests {
		text := http.StatusText(status)
		return fault.Decision{Reply: &mockapi.Reply{
			Status: status,
			Header: http.Header{"Content-Type": {"application/json"}},
			Body:   fmt.Appendf(nil, `{"error":{"code":%q,"message":%q}}`, strings.ReplaceAll(text, " ", ""), text),
		}}
	}
	if provider.IsBatch(r.Request) {
		return r.Refuse(mockapi.Refusal{Kind: mockapi.BatchItemThrottled, Wait: p.wait})
	}
	p.holds.add(r, p.wait)
	return r.Refuse(mockapi.Refusal{Kind: mockapi.RateLimited, Wait: p.wait})
}

func (p *graphErrors) statusesFor(method string) []int {
	statuses := []int{429, 500, 502, 503, 504}
	if method == http.MethodPost || method == http.MethodPut || method == http.MethodDelete {
		statuses = append(statuses, http.StatusInsufficientStorage)
	}
	return slices.DeleteFunc(statuses, func(status int) bool {
		return len(p.allowed) > 0 && !slices.Contains(p.allowed, status)
	})
}
