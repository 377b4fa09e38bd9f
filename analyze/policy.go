package analyze

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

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
	schedules     []Schedule
	// jitters and growsSlowly are what is known of the SDK that retried.
	jitters, growsSlowly bool
}

func (p *policy) observe(call *Call) {
	if !call.First.opensThread() {
		return
	}
	if slices.ContainsFunc(call.Retries, Retry.BySDK) {
		p.jitters, p.growsSlowly = call.First.SDK.Jitters, call.First.SDK.GrowsSlowly
	}
	p.polls = p.polls || call.Poll && call.Attempts > 1
	if !call.Poll && !call.Tangled && call.Attempts >= p.mostAttempts {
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
	if len(p.schedules) == policySamples || call.Poll || call.Tangled {
		return
	}
	own := call.Where(func(r Retry) bool { return !r.Restarts() && (!r.After.Hinted() || hasty && r.Number >= hastyFrom) })
	if len(own) > 0 {
		p.schedules = append(p.schedules, ScheduleOf(own[:min(len(own), leadingSteps)]))
	}
}

func (p *policy) String() string {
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
	if len(p.schedules) > 0 {
		parts = append(parts, p.backoff())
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

func (p *policy) backoff() string {
	longest := slices.MaxFunc(p.schedules, func(a, b Schedule) int { return len(a) - len(b) })
	var firsts, thirds Schedule
	for _, schedule := range p.schedules {
		firsts = append(firsts, schedule[0])
		if len(schedule) > 2 {
			thirds = append(thirds, schedule[2])
		}
	}
	switch progression, exact := longest.Exact(2); {
	case longest.Immediate():
		return "no wait"
	case len(longest) == 1:
		return "waits about " + FormatDuration(roundBase(firsts.Median()))
	case longest.MostlyFlat() && !p.growsSlowly:
		return "fixed wait of " + FormatDuration(longest.Median())
	case exact && (len(longest) > 2 || len(firsts) > 1 && firsts.Flat()):
		return progression.Name + " from " + FormatDuration(progression.Base) + " with no jitter"
	case len(thirds) > 2 && thirds.steady() && thirds[0] > 10*timerNoise && slices.IsSorted(longest) && !p.jitters:
		return "growing from " + FormatDuration(roundBase(firsts.Median())) + " with no jitter"
	case len(longest) > 3 && slices.Max(longest) < 2*slices.Min(longest) && !p.growsSlowly:
		return "waits about " + FormatDuration(roundBase(longest.Median())) + " with jitter"
	case exact && !p.jitters:
		return "exponential from " + FormatDuration(progression.Base)
	}
	return p.jitteredBackoff(firsts)
}

// jitteredBackoff estimates the base as if each wait were drawn around a
// doubling bound, and says so if the waits grow about that fast.
func (p *policy) jitteredBackoff(firsts Schedule) string {
	var bases Schedule
	var early, late time.Duration
	for _, schedule := range p.schedules {
		for n, wait := range schedule[:min(len(schedule), 3)] {
			if n > 0 && schedule.steep() {
				break
			}
			bases = append(bases, wait>>n)
		}
		if len(schedule) > 1 {
			early, late = early+schedule[0], late+slices.Max(schedule[1:])
		}
	}
	switch {
	case p.growsSlowly:
		return "growing slowly from " + FormatDuration(usualBase(firsts)) + " with jitter"
	case late >= early*6/5:
		return "exponential from " + FormatDuration(usualBase(bases)) + " with jitter"
	}
	return "waits about " + FormatDuration(roundBase(firsts.Median())) + " with jitter"
}

// usualBase rounds coarsely, since jitter blurs the estimate.
func usualBase(estimates Schedule) time.Duration {
	estimate := (estimates.Median() + slices.Max(estimates)) / 2
	for _, ms := range []time.Duration{10, 25, 50, 100, 250, 500, 1000, 2000, 3000, 5000} {
		if base := ms * time.Millisecond; estimate <= base*4/3 {
			return base
		}
	}
	return roundBase(estimate)
}

// FormatDuration writes a wait for a sentence: "2 ms", "0.42 s", "90 s".
func FormatDuration(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return "under 1 ms"
	case d < 100*time.Millisecond:
		return strconv.FormatInt(d.Round(time.Millisecond).Milliseconds(), 10) + " ms"
	case d < 10*time.Second:
		d = d.Round(10 * time.Millisecond)
	default:
		d = d.Round(time.Second)
	}
	return strconv.FormatFloat(float64(d.Milliseconds())/1000, 'f', -1, 64) + " s"
}
