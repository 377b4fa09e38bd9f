package fault

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/proxy/mockapi"
)

// A Scenario is one way in which an API can misbehave.
type Scenario struct {
	Name, Summary string
	Course        Course
	// Wait is the default hint.
	Wait time.Duration

	refuse refuser
	// story tells what a client meets, with WAIT for the hint.
	story string
}

// A Course is how a fault ends, and so what a client can do about it.
type Course uint8

const (
	// Passing is a throttle that a client should ride out, if its wait is short.
	Passing Course = iota
	// Lasting is a fault at which a client may give up, or must.
	Lasting
	// Single is one failure, which a client may or may not try again.
	Single
)

// The scenarios that callers treat specially.
const (
	Default      = "retry-after"
	AsDate       = "retry-after-date"
	LongWait     = "long-wait"
	Unavailable  = "unavailable"
	NoHint       = "no-hint"
	Outage       = "outage"
	Sustained    = "sustained"
	Quota        = "quota"
	RateLimit    = "rate-limit"
	Redirect     = "redirect"
	Unauthorized = "unauthorized"
	HangUp       = "hang-up"
	Batch        = "batch"
	None         = "none"
)

const shortWait = 2 * time.Second

// Scenarios lists them all, in the order of a scorecard.
func Scenarios() []Scenario {
	return []Scenario{
		{
			Default, "429 with a wait in seconds", Passing, shortWait, untilDeadline(mockapi.RateLimited),
			"The API throttled the program, and asked it to wait WAIT.",
		},
		{
			AsDate, "429 with a wait given as a date", Passing, shortWait, untilDate,
			"The API throttled the program, and named a time WAIT ahead as an HTTP date.",
		},
		{
			LongWait, "429 with a wait of 90 s", Passing, 90 * time.Second, untilDeadline(mockapi.RateLimited),
			"The API throttled the program, and asked it to wait WAIT.",
		},
		{
			Unavailable, "503 or 529 with a wait", Passing, shortWait, untilDeadline(mockapi.Unavailable),
			"The API was unavailable, and asked the program to wait WAIT.",
		},
		{
			NoHint, "429 with no wait, four times for each call", Passing, 0, withoutHint,
			"The API throttled each call four times, and did not say how long to wait.",
		},
		{
			Outage, "503 or 529 that never ends", Lasting, time.Second, forever(mockapi.Unavailable),
			"The API was unavailable, however often the program tried.",
		},
		{
			Sustained, "429 that never ends", Lasting, time.Second, forever(mockapi.RateLimited),
			"The API throttled the program, however often it tried.",
		},
		{
			Quota, "a spent quota that waiting cannot fix", Lasting, 0, forever(mockapi.OutOfQuota),
			"The API said that the quota was spent, which no retry can fix.",
		},
		{
			RateLimit, "a window with remaining and reset headers", Passing, shortWait, nil,
			"The API counted down a limit in its headers, and refused what went over it until the reset, WAIT later.",
		},
		{
			Redirect, "307 with a wait", Single, shortWait, redirectOnce,
			"The API redirected the program, and asked it to wait WAIT before following.",
		},
		{
			"too-large", "413 until the body shrinks", Lasting, 0, untilSmaller,
			"The API refused the request as too large, until its body shrank.",
		},
		{
			"server-error", "one 502, after which a write may have happened", Single, 0, once(mockapi.BadGateway),
			"The API answered 502 once, which leaves open whether it had acted.",
		},
		{
			"reset", "the connection drops after the request arrives", Single, 0, dropOnce,
			"The connection dropped once after the request had arrived, which leaves open whether the API had acted.",
		},
		{
			Unauthorized, "401 whatever the token", Lasting, 0, forever(mockapi.Unauthorized),
			"The API answered 401, however often the program signed in.",
		},
		{
			HangUp, "an event stream or WebSocket opens and ends at once", Lasting, 0, hangUp,
			"The API accepted each stream or socket, and closed it at once.",
		},
		{
			Batch, "a throttled item inside a Graph $batch", Passing, shortWait, batchItem,
			"The API answered a batch with 200, and throttled its first item for WAIT.",
		},
		{None, "no faults; only record", Single, 0, nil, "The API answered as it always does."},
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
	// Identity tells one call from another.
	Identity attempt.Options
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

// Story is a sentence on what the scenario does to a program.
func (s Scenario) Story(options Options) string {
	return strings.Replace(s.story, "WAIT", Seconds(cmp.Or(options.Wait, s.Wait))+" s", 1)
}

// Try returns what the scenario would do to a request like this one.
func (s Scenario) Try(r Request) Decision {
	plan := s.Plan(Options{Limit: 1})
	if plan == nil {
		return Decision{}
	}
	if s.Name == RateLimit {
		plan.Decide(r)
	}
	return Decide(plan, r)
}
