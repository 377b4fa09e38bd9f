package devproxy

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"retrylint/proxy/fault"
)

// rateLimiting is RateLimitingPlugin: one window for all that it watches.
type rateLimiting struct {
	rateLimitingSettings
	window  fault.Window
	refusal response
	holds   holds
}

type rateLimitingSettings struct {
	RateLimit, CostPerRequest, ResetTimeWindowSeconds, WarningThresholdPercent int

	HeaderLimit, HeaderRemaining, HeaderReset, HeaderRetryAfter string
	ResetFormat, WhenLimitExceeded, CustomResponseFile          string
}

func (l *loader) rateLimiting(section string) (fault.Plan, error) {
	settings := rateLimitingSettings{
		RateLimit: 120, CostPerRequest: 2, ResetTimeWindowSeconds: 60, WarningThresholdPercent: 80,
		HeaderLimit: "RateLimit-Limit", HeaderRemaining: "RateLimit-Remaining", HeaderReset: "RateLimit-Reset",
		HeaderRetryAfter: "Retry-After", CustomResponseFile: "rate-limit-response.json",
	}
	if err := l.section(section, &settings); err != nil {
		return nil, err
	}
	p := &rateLimiting{
		rateLimitingSettings: settings,
		window:               fault.Window{Limit: cmp.Or(l.options.Limit, settings.RateLimit), Length: cmp.Or(l.options.Wait, seconds(settings.ResetTimeWindowSeconds))},
		refusal:              response{StatusCode: http.StatusTooManyRequests, Headers: []field{{settings.HeaderRetryAfter, "@dynamic"}}},
		holds:                l.holds,
	}
	if p.window.Length <= 0 {
		return nil, errors.New("resetTimeWindowSeconds must be at least 1")
	}
	if strings.EqualFold(settings.WhenLimitExceeded, "Custom") {
		path := resolve(l.dir, settings.CustomResponseFile)
		p.refusal = response{}
		if err := readFile(path, &p.refusal); err != nil {
			return nil, err
		}
		if err := p.refusal.prepare(filepath.Dir(path), http.StatusOK); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return p, nil
}

func (p *rateLimiting) Decide(r fault.Request) fault.Decision {
	remaining, end := p.window.Take(p.CostPerRequest, r.Now)
	left := fault.WaitLeft(r.Now, end)
	switch {
	case remaining < 0:
		decision := p.refusal.decision(left)
		if decision.Reply.Status == http.StatusTooManyRequests {
			p.holds[holdKey(r.Host, r.Path())] = hold{until: end}
		}
		return decision
	case (p.window.Limit-remaining)*100 < p.window.Limit*p.WarningThresholdPercent:
		return fault.Decision{}
	case remaining == 0:
		return fault.Decision{Header: p.headers(remaining, end, left), Spent: true, Wait: left}
	}
	return fault.Decision{Header: p.headers(remaining, end, left)}
}

func (p *rateLimiting) headers(remaining int, end time.Time, left time.Duration) http.Header {
	reset := fault.Seconds(left)
	if strings.EqualFold(p.ResetFormat, "UtcEpochSeconds") {
		reset = strconv.FormatInt(end.Unix(), 10)
	}
	header := http.Header{}
	header.Set(p.HeaderLimit, strconv.Itoa(p.window.Limit))
	header.Set(p.HeaderRemaining, strconv.Itoa(remaining))
	header.Set(p.HeaderReset, reset)
	return header
}
