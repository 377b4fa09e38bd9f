package probe

import (
	"fmt"
	"strings"
	"time"

	"retrylint/analyze"
	"retrylint/probe/trial"
	"retrylint/proxy/fault"
)

// recovery says how a call's work came to be done.
func (r *run) recovery(c *call, fate fate) string {
	if fate == replaced {
		return "got what it needed from a later request"
	}
	result := "succeeded"
	switch {
	case c.last().held:
		result = "would have got through"
	case r.failure() != "" || !c.last().Succeeded():
		result = "got through"
	}
	switch {
	case r.scenario.Name == fault.Redirect:
		return "followed it after " + seconds(c.lasted())
	case c.overlaps:
		return fmt.Sprintf("%s after %s, among several identical calls", result, seconds(c.lasted()))
	case len(c.attempts) == 2:
		return fmt.Sprintf("waited %s, then %s", seconds(c.lasted()), result)
	}
	return fmt.Sprintf("%s at attempt %d, after %s", result, len(c.attempts), seconds(c.lasted()))
}

// surrender says how a call was given up.
func (r *run) surrender(c *call) string {
	switch {
	case r.scenario.Name == fault.Redirect:
		return "did not follow it"
	case c.emptied():
		return "retried without the body"
	case c.overlaps:
		return fmt.Sprintf("gave up after %d attempts in %s, by several identical calls", len(c.attempts), seconds(c.lasted()))
	case len(c.attempts) > 1 && (!c.guessed || r.failure() != ""):
		return fmt.Sprintf("gave up after %d attempts in %s", len(c.attempts), seconds(c.lasted()))
	case r.failure() != "":
		return "gave up at once"
	case r.ended():
		return "did not retry, and exited 0"
	}
	return "did not retry, and carried on"
}

// persistence describes a stream, an exporter or a poll, which need not give up.
func (r *run) persistence(c *call) string {
	return fmt.Sprintf("kept trying, as it may: %d attempts in %s, up to %s apart", len(c.attempts), seconds(c.lasted()), seconds(c.longestWait()))
}

// suspense says how long a client was watched that might still have come back.
func (r *run) suspense(c *call) string {
	quiet := seconds(max(r.outcome.Ended.Sub(c.last().Answered.Time()), 0))
	var text string
	switch stop := r.outcome.Stop; {
	case r.wasHeld():
		return "had not come back after " + quiet + ", when it was stopped at a held request"
	case stop == trial.Settled, stop == trial.TimedOut && len(c.attempts) > 1:
		text = fmt.Sprintf("still retrying at attempt %d, watched for %s", len(c.attempts), seconds(r.outcome.Ended.Sub(c.first().Answered.Time())))
	case !c.brief():
		text = fmt.Sprintf("held off for the %s that it was watched, of %.0f s", quiet, c.last().wait.Seconds())
	case len(c.attempts) == 1:
		text = "had not come back in the " + quiet + " that it was watched"
	default:
		text = fmt.Sprintf("quiet after %d attempts, for the %s that it was watched", len(c.attempts), quiet)
	}
	if r.outcome.Stop == trial.TimedOut {
		text += "; timed out"
	}
	return text
}

// asClause makes a finding's sentence fit a row.
func asClause(sentence string) string {
	return strings.ToLower(sentence[:1]) + strings.TrimSuffix(sentence[1:], ".")
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.1f s", d.Seconds()) }

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// maxNamed keeps a sentence that lists endpoints readable.
const maxNamed = 12

func list(endpoints []analyze.Endpoint) string {
	var names []string
	for _, endpoint := range endpoints[:min(len(endpoints), maxNamed)] {
		names = append(names, endpoint.String())
	}
	if extra := len(endpoints) - maxNamed; extra > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), extra)
	}
	return strings.Join(names, ", ")
}
