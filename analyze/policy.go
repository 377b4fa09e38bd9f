package analyze

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"retrylint/analyze/backoff"
	"retrylint/analyze/link"
	"retrylint/provider"
)

// policySamples is how many calls' schedules an endpoint's policy rests on.
const policySamples = 16

// A policy gathers what a client does when an endpoint fails.
type policy struct {
	// mostAttempts is the longest call; gaveUp says that it ended in failure.
	mostAttempts int
	gaveUp       bool
	polls        bool
	// obeyed and early count the retries that followed a hint.
	obeyed, early int
	hint          provider.HintSource
	waits         backoff.Sample
	// known and guessed count the calls in trouble that could and could not be told
	// apart. rates are those of the largest incident among the latter, of largest calls.
	known, guessed, largest int
	rates                   link.Rates
}

func (p *policy) observe(call *Call) {
	// What follows a 401 may carry another token, and so seem another caller's.
	if !call.First.InTrouble() || call.First.Status == http.StatusUnauthorized && call.Attempts == 1 {
		return
	}
	p.known++
	if slices.ContainsFunc(call.Retries, link.Retry.BySDK) {
		p.waits.Jitters, p.waits.GrowsSlowly = call.First.SDK.Jitters, call.First.SDK.GrowsSlowly
	}
	p.polls = p.polls || call.Poll && call.Attempts > 1
	if !call.Poll && call.Attempts >= p.mostAttempts {
		p.gaveUp = call.Last().Failed() || p.gaveUp && call.Attempts == p.mostAttempts
		p.mostAttempts = call.Attempts
	}
	hasty, hastyFrom := false, 0
	for _, retry := range call.Retries {
		if retry.After.Signal.Hint.Stated <= 0 {
			continue
		}
		p.hint = retry.After.Signal.Hint.Source
		// Once a client has come early, a later wait may be long enough by luck.
		if retry.Early() > call.Tolerance {
			p.early++
			hasty, hastyFrom = !retry.Restarts(), cmp.Or(hastyFrom, retry.Number)
		} else if !hasty {
			p.obeyed++
		}
	}
	if len(p.waits.Schedules) == policySamples || call.Poll {
		return
	}
	own := call.Where(func(r link.Retry) bool { return !r.Restarts() && (!r.After.Hinted() || hasty && r.Number >= hastyFrom) })
	if len(own) > 0 {
		p.waits.Schedules = append(p.waits.Schedules, link.ScheduleOf(own[:min(len(own), leadingSteps)]))
	}
}

func (p *policy) observeGuess(in *link.Incident) {
	calls := len(in.Readings[0])
	if p.guessed += calls; calls > p.largest {
		p.largest, p.rates = calls, in.Rates
	}
}

func (p *policy) String() string {
	switch {
	case p.guessed == 0:
		return p.seen()
	case p.known > p.guessed:
		return p.seen() + "; could not tell some calls apart"
	case p.rates.During == 0:
		return "could not tell calls apart"
	case p.rates.Before == 0:
		return fmt.Sprintf("could not tell calls apart; %s requests a second during the failure", formatRate(p.rates.During))
	}
	return fmt.Sprintf("could not tell calls apart; %s requests a second before the failure, %s during it", formatRate(p.rates.Before), formatRate(p.rates.During))
}

func formatRate(rate float64) string {
	if rate >= 10 {
		return fmt.Sprintf("%.0f", rate)
	}
	return fmt.Sprintf("%.2g", rate)
}

func (p *policy) seen() string {
	var parts []string
	switch {
	case p.mostAttempts == 1 && !p.polls:
		parts = append(parts, "no retry")
	case p.mostAttempts > 1 && p.gaveUp:
		parts = append(parts, fmt.Sprintf("%d attempts", p.mostAttempts))
	case p.mostAttempts > 1:
		parts = append(parts, fmt.Sprintf("at least %d attempts", p.mostAttempts))
	}
	if p.polls {
		parts = append(parts, "polls at a steady pace")
	}
	if len(p.waits.Schedules) > 0 {
		parts = append(parts, p.waits.String())
	}
	hint := "the server's wait"
	if p.hint == provider.RetryAfterSeconds || p.hint == provider.RetryAfterDate {
		hint = "Retry-After"
	}
	switch {
	case p.early > 0 && p.obeyed > 0:
		parts = append(parts, "sometimes ignores "+hint)
	case p.early > 0:
		parts = append(parts, "ignores "+hint)
	case p.obeyed > 0:
		parts = append(parts, "obeys "+hint)
	}
	return strings.Join(parts, ", ")
}
