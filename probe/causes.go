package probe

import (
	"slices"
	"strings"
	"time"

	"retrylint/analyze"
	"retrylint/analyze/backoff"
	"retrylint/proxy/fault"
)

// A reaction is the client's first wait at an endpoint under one scenario, and its longest.
type reaction struct{ hint, pause, longest time.Duration }

// slack is what a client and a busy machine add to a sleep.
const slack = 400 * time.Millisecond

func (r reaction) obeyed() bool {
	return r.hint > 0 && r.pause > r.hint-slack/4 && r.pause < r.hint*3/2
}

// A dossier is what all the scenarios showed at one endpoint.
type dossier struct {
	reactions map[string]reaction
	// gaveUp holds the scenarios under which the client stopped by itself.
	gaveUp map[string]bool
}

// nameCauses gives findings the causes that no single run can show, and returns them.
func nameCauses(rows []*row) (causes []string) {
	for _, w := range rows {
		for _, r := range w.runs {
			for i := range r.outcome.Result.Findings {
				f := &r.outcome.Result.Findings[i]
				if name, _, _ := strings.Cut(f.SDK, " "); name != "" && strings.Contains(f.Cause, name) {
					continue // What is known of the SDK is more exact.
				}
				if cause, fix := dossierOf(rows, f.Endpoint).explain(w.scenario.Name, f.Rule); cause != "" {
					f.Cause, f.Fix = cause, fix
					causes = append(causes, strings.ToUpper(cause[:1])+cause[1:]+" "+fix)
				}
			}
		}
	}
	return causes
}

func dossierOf(rows []*row, endpoint analyze.Endpoint) dossier {
	d := dossier{map[string]reaction{}, map[string]bool{}}
	for _, w := range rows {
		for _, r := range w.runs {
			i := slices.IndexFunc(r.calls, func(c *call) bool { return c.first().Endpoint() == endpoint && !c.overlaps && !c.guessed })
			if i < 0 {
				continue
			}
			c := r.calls[i]
			if len(c.attempts) > 1 {
				d.reactions[w.scenario.Name] = reaction{c.first().wait, c.waits()[0], c.longestWait()}
			}
			d.gaveUp[w.scenario.Name] = r.fateOf(c) == abandoned
		}
	}
	return d
}

func (d dossier) explain(scenario, rule string) (cause, fix string) {
	own, retried := d.reactions[scenario]
	obeysSeconds := d.reactions[fault.Default].obeyed()
	missed := rule == "early-retry" || !retried && (rule == "fails-on-throttle" || rule == "dropped-request")
	switch {
	case rule == "early-retry" && d.sleepsAlike(own):
		return "the client sleeps a fixed " + round(own.pause) + " whatever the hint.", "Wait as long as Retry-After asks, when that is longer."
	case missed && scenario == fault.AsDate && obeysSeconds:
		return "the client obeys Retry-After in seconds but not as a date.", "Parse both forms: seconds and HTTP-date."
	case missed && scenario == fault.Unavailable && obeysSeconds:
		return "the client waits and retries after a 429, but not after a 503.", "Treat a 503 with Retry-After as a throttle too."
	case rule == "early-retry" && obeysSeconds && own.pause > d.reactions[fault.Default].pause+slack:
		return "the client obeys a short hint, so its wait is capped at " + round(own.pause) + ".",
			"Never cut a hint short: wait it out, or give up if it is too long."
	case rule == "unbounded-retries" && scenario == fault.Sustained && d.gaveUp[fault.Outage]:
		return "the client limits its attempts after a 503, but not after a 429.", "Count every attempt against the limit, whatever its status."
	case rule == "unbounded-retries" && scenario == fault.Outage && d.gaveUp[fault.Sustained]:
		return "the client limits its attempts after a 429, but not after a 503.", "Count every attempt against the limit, whatever its status."
	}
	return "", ""
}

// sleepsAlike reports whether every wait was the same under several hints in seconds.
func (d dossier) sleepsAlike(own reaction) bool {
	hints := map[time.Duration]bool{}
	for _, scenario := range []string{fault.Default, fault.LongWait, fault.Sustained} {
		if other, seen := d.reactions[scenario]; seen {
			if max(own.pause-other.pause, other.longest-own.pause) > min(slack, own.pause/8) {
				return false
			}
			hints[other.hint] = true
		}
	}
	return len(hints) > 1 && own.pause > slack
}

func round(pause time.Duration) string {
	if whole := pause.Truncate(time.Second); whole > 0 && pause-whole < min(slack, whole/10) {
		return backoff.FormatDuration(whole)
	}
	return backoff.FormatDuration(pause.Round(100 * time.Millisecond))
}
