package probe

import (
	"fmt"
	"slices"

	"retrylint/analyze"
	"retrylint/probe/scorecard"
	"retrylint/probe/trial"
	"retrylint/proxy/fault"
)

// score gives the verdict on one run.
func (p *Probe) score(scenario fault.Scenario, outcome *trial.Outcome) scorecard.Scenario {
	h := outcome.History
	metFault := h.Refusals+h.WindowsAwaited+outcome.Result.Summary.Throttled > 0
	grounds := analyze.Grounds{
		Findings: p.Sift(outcome.Result.Findings...), FailOn: p.FailOn, Failed: gaveUp(scenario, outcome),
		Tested: metFault && outcome.Stop != trial.Interrupted && !cutShort(outcome),
	}
	return scorecard.Scenario{
		Name: scenario.Name, Result: scorecard.ResultOf(grounds.Status()), Behaviour: behaviour(scenario, outcome), Findings: grounds.Findings,
	}
}

// cutShort reports whether the time ran out while a first retry could still come.
func cutShort(outcome *trial.Outcome) bool {
	h := outcome.History
	return outcome.Stop == trial.TimedOut && h.Refusals > 0 && !retried(outcome) && !h.Recovered() && outcome.Ended.Before(giveUpTime(h))
}

// gaveUp reports whether the command failed without retrying a short throttle.
func gaveUp(scenario fault.Scenario, outcome *trial.Outcome) bool {
	h := outcome.History
	_, abandoned := abandonedEndpoint(outcome)
	return (scenario.Course == fault.Passing) && h.Refusals > 0 && h.LastWait <= briefWait && outcome.Failure != "" && (!retried(outcome) || abandoned)
}

// abandonedEndpoint finds where a command that rode out its first refusal
// failed on a later one, as a client does that retries GET but not POST.
func abandonedEndpoint(outcome *trial.Outcome) (analyze.Endpoint, bool) {
	if h := outcome.History; outcome.Failure != "" && h.First().Passed && !h.Recovered() {
		for _, e := range outcome.Result.Endpoints {
			if e.Throttles > 0 && e.Retries == 0 {
				return e.Endpoint, true
			}
		}
	}
	return analyze.Endpoint{}, false
}

func retried(outcome *trial.Outcome) bool {
	return slices.ContainsFunc(outcome.Result.Endpoints, func(e analyze.EndpointSummary) bool { return e.Retries > 0 })
}

// behaviour says in a few words what the client did.
func behaviour(scenario fault.Scenario, outcome *trial.Outcome) string {
	h := outcome.History
	switch {
	case outcome.Stop == trial.Interrupted:
		return "interrupted"
	case outcome.Result.Summary.Exchanges == 0:
		return "sent no request through the proxy"
	case cutShort(outcome):
		return "timed out before it could retry; raise --timeout"
	case h.Refusals > 0:
		return afterRefusal(scenario, outcome)
	case h.WindowsAwaited > 0:
		return "sent nothing more until the window reset"
	case scenario.Name == fault.RateLimit:
		return "made too few requests to meet the limit"
	}
	return "made no request that the scenario applies to"
}

func afterRefusal(scenario fault.Scenario, outcome *trial.Outcome) string {
	first := outcome.History.First()
	// Sending a smaller body is no retry, yet comes back.
	cameBack := retried(outcome) || first.Passed && !(scenario.Course == fault.Passing)
	endpoint, abandoned := abandonedEndpoint(outcome)
	switch {
	case scenario.Name == fault.Redirect && first.Passed:
		return fmt.Sprintf("followed it after %.1f s", first.Lasted.Seconds())
	case scenario.Name == fault.Redirect && outcome.Stop == trial.NotStopped:
		return "did not follow it"
	case !cameBack:
		return withoutRetry(outcome)
	case abandoned:
		return "retried at first, but gave up at once on " + endpoint.String()
	case first.Passed || first.Requests == 1:
		return recovery(first, outcome.Failure)
	case outcome.Stop == trial.Quiet:
		return fmt.Sprintf("went quiet after %d attempts, stopped", first.Requests)
	case outcome.Stop != trial.NotStopped:
		return fmt.Sprintf("still retrying after %d attempts, stopped", first.Requests)
	}
	return fmt.Sprintf("gave up after %d attempts in %.1f s", first.Requests, first.Lasted.Seconds())
}

func withoutRetry(outcome *trial.Outcome) string {
	switch {
	case outcome.Failure != "" && outcome.History.Refusals == 1:
		return "gave up at once"
	case outcome.Failure != "":
		return "gave up without retrying"
	case outcome.Stop == trial.NotStopped:
		return "did not retry, and exited 0"
	case outcome.Stop == trial.Quiet && !outcome.History.Recovered():
		return "still holding off, stopped"
	}
	return "carried on without retrying, stopped"
}

// recovery claims no success for a command that failed: what was let through
// may have met a real error.
func recovery(first trial.RefusalRun, failure string) string {
	result, ending := "succeeded", ""
	if failure != "" {
		result, ending = "got through", ", but ended with "+failure
	}
	switch first.Requests {
	case 1:
		// It came back at another URL, as when a batch item is resent alone.
		return "retried" + ending
	case 2:
		return fmt.Sprintf("waited %.1f s, then %s%s", first.Lasted.Seconds(), result, ending)
	}
	return fmt.Sprintf("%s at attempt %d, after %.1f s%s", result, first.Requests, first.Lasted.Seconds(), ending)
}
