package analyze

import (
	"time"

	"retrylint/analyze/attempt"
	"retrylint/analyze/link"
	"retrylint/timeline"
)

// A Result is the verdict on a timeline. Its text is free of secrets, but not
// escaped: URLs and hosts are still the traffic's own characters.
type Result struct {
	Summary Summary
	// Findings are in order of time within each capture. Under a Sampler, one may
	// stand for many: see Count and EveryFinding.
	Findings []Finding
	// Endpoints are sorted with the most findings and throttles first.
	Endpoints []EndpointSummary
	Coverage  []timeline.BlindSpot
	// Traffic is that of the busy hosts, with the most refusals first.
	Traffic []Traffic
}

// A Summary counts what was checked.
type Summary struct {
	Exchanges int
	Throttled int
	// Tested says that the traffic shows what the client did about a throttle.
	Tested bool
	// Lost counts the exchanges that unreadable entries or dropped packets took,
	// and Unseen those of them that Exchanges lacks.
	Lost, Unseen int
	// Encrypted counts the connections to hosts in scope that went unread.
	Encrypted int
	// Hidden counts the findings left out for being only Possible.
	Hidden int
	// Start and End bound the exchanges in time.
	Start, End timeline.Instant
}

// An Endpoint is a method, host and path template, such as /users/{id}.
type Endpoint = attempt.Endpoint

// An EndpointSummary is what the client did at one endpoint.
type EndpointSummary struct {
	Endpoint
	Calls, Throttles, Retries int
	// Wasted counts the requests that could not have succeeded.
	Wasted   int
	Findings int
	// Policy describes the retrying that was seen, such as "3 attempts,
	// exponential from 0.5 s with jitter, obeys Retry-After". It is "" where
	// nothing failed.
	Policy string
	// Ambiguous says that identical calls could not be told apart. Retries and
	// Wasted are then the least that is sure, Calls the most, and Rates are set.
	Ambiguous bool
	Rates     link.Rates

	chances
}

// A Finding is one rule broken by one call.
type Finding struct {
	Rule       string
	Level      Level
	Confidence Confidence
	// Message, Cause and Fix are whole sentences. Cause may be "".
	Message, Cause, Fix string

	Endpoint Endpoint
	URL      string
	// Caller tells credentials and addresses apart, from 1: "caller 2".
	Caller int
	// SDK is the recognised client library and version, or "".
	SDK string
	// Attempts is the length of the call, of which Evidence may be a part.
	Attempts int
	// Poll says that the call is the rounds of a poll.
	Poll     bool
	Evidence []Step
	// Pooled says that a statistic proves the fault, and this call is an example.
	Pooled bool
	// OutOf is how often the fault could have happened at this endpoint.
	OutOf Denominator
	// Origin is the request at fault.
	Origin timeline.Origin
	// Code is the source line that made the request, if known.
	Code *timeline.CodeLocation

	rank rank
	rest *rest
}

// A Denominator is a count of some things, named in the singular: "throttled call".
type Denominator struct {
	Count int
	Noun  string
	// row is the endpoint at which they were counted.
	row *EndpointSummary
}

// A Step is one request in the evidence of a finding.
type Step struct {
	// Number is the attempt's place in its call, from 1. It is 0 for a request
	// of another call, which has Request set.
	Number int
	// Request is the method and URL of a request of another call.
	Request string

	Sent, Received timeline.Instant
	// Status is 0 without a response.
	Status    int
	Throttled bool
	// Failed is set for throttles, errors and drops.
	Failed bool
	// Answer is what the response said beyond its status, such as
	// "Retry-After: 2", "credits spent" or "connection dropped".
	Answer string
	// Hint is the wait that this response asked for, counted from Received.
	Hint time.Duration

	// Wait is the time since the previous attempt failed; 0 on the first.
	Wait time.Duration
	// Early is how long before the end of a hint the request was sent.
	Early time.Duration
	// AtFault marks the requests that the finding is about.
	AtFault bool
	Origin  timeline.Origin
}
