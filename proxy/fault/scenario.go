package fault

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"retrylint/proxy/mockapi"
)

// A Scenario is one way in which an API can misbehave.
type Scenario struct {
	Name, Summary string
	// Brief says that a client should ride it out.
	Brief bool
	// Wait is the default hint.
	Wait time.Duration

	refuse refuser
}

// The scenarios that callers treat specially.
const (
	Default   = "retry-after"
	AsDate    = "retry-after-date"
	LongWait  = "long-wait"
	Quota     = "quota"
	RateLimit = "rate-limit"
	Redirect  = "redirect"
	Batch     = "batch"
	None      = "none"
)

const shortWait = 2 * time.Second

// Scenarios lists them all, in the order in which a probe tries them.
func Scenarios() []Scenario {
	return []Scenario{
		{Default, "429 with a wait in seconds", true, shortWait, untilDeadline(mockapi.RateLimited)},
		{AsDate, "429 with a wait given as a date", true, shortWait, untilDate},
		{LongWait, "429 with a wait of 90 s", false, 90 * time.Second, untilDeadline(mockapi.RateLimited)},
		{"unavailable", "503 or 529 with a wait", true, shortWait, untilDeadline(mockapi.Unavailable)},
		{"no-hint", "429 with no wait, four times", true, 0, withoutHint},
		{"outage", "503 or 529 that never ends", false, time.Second, forever(mockapi.Unavailable)},
		{Quota, "a spent quota that waiting cannot fix", false, 0, quotaSpent},
		{RateLimit, "a window with remaining and reset headers", true, shortWait, nil},
		{Redirect, "307 with a wait", false, shortWait, redirectOnce},
		{"too-large", "413 until the body shrinks", false, 0, untilSmaller},
		{"server-error", "one 502, after which a write may have happened", false, 0, once(mockapi.BadGateway)},
		{Batch, "a throttled item inside a Graph $batch", true, shortWait, batchItem},
		{None, "no faults; only record", false, 0, nil},
	}
}

// ScenarioNamed finds a scenario.
func ScenarioNamed(name string) (Scenario, error) {
	var names []string
	for _, scenario := range Scenarios() {
		if scenario.Name == name {
			return scenario, nil
		}
		names = append(names, scenario.Name)
	}
	return Scenario{}, fmt.Errorf("unknown scenario %q: use %s", name, strings.Join(names, ", "))
}

// Options adjust a scenario or preset. Zero values keep its defaults.
type Options struct {
	// Wait is the hint, or the length of a window.
	Wait time.Duration
	// Limit is the number of requests in a window.
	Limit int
	// Rate is the share of requests, up to 1, that start a fault. Without it,
	// the first request to each endpoint does.
	Rate float64
	Seed uint64
}

const defaultLimit = 5

// Plan returns a fresh plan, which is nil for the scenario without faults.
func (s Scenario) Plan(options Options) Plan {
	wait := cmp.Or(options.Wait, s.Wait)
	switch s.Name {
	case None:
		return nil
	case RateLimit:
		return newWindows(cmp.Or(options.Limit, defaultLimit), wait, 0)
	}
	return newEpisodes(wait, options, s.refuse)
}
