package analyze

import (
	"cmp"
	"slices"

	"retrylint/analyze/attempt"
	"retrylint/provider"
	"retrylint/redact"
	"retrylint/timeline"
)

const (
	// A long call is shown by its first attempts, its first fault and its end.
	leadingSteps  = 12
	trailingSteps = 2
	// maxBystanders bounds the evidence of requests sent during one wait.
	maxBystanders = 6
)

// describe turns a fault into a finding, with every secret removed.
func (j *judge) describe(rule *Rule, level Level, call *Call, violation *Violation) *Finding {
	culprit := violation.Culprits[0]
	finding := &Finding{
		Rule: rule.ID, Level: level, Confidence: violation.Confidence,
		Message: j.shared(violation.Message), Cause: j.shared(violation.Cause), Fix: j.shared(cmp.Or(violation.Fix, rule.Fix)),
		Endpoint: culprit.Endpoint(), URL: culprit.URL(), SDK: j.shared(culprit.SDK.String()),
		Attempts: call.Attempts, Poll: call.Poll, Pooled: violation.Pooled, Origin: culprit.Origin, Code: codeOf(culprit, call),
	}
	if violation.Trigger != nil {
		finding.Evidence = []Step{bystanderStep(violation.Trigger, nil), bystanderStep(culprit, violation.Trigger)}
	} else {
		finding.Evidence = callSteps(call, violation.Culprits)
	}
	return finding
}

// codeOf falls back on the call's first attempt, since a library that retries
// from a timer has none of the program's frames on its stack by then.
func codeOf(culprit *attempt.Attempt, call *Call) *timeline.CodeLocation {
	return cmp.Or(culprit.Code, call.First.Code)
}

func callSteps(call *Call, culprits []*attempt.Attempt) []Step {
	first := stepOf(call.First)
	first.Number, first.AtFault = 1, culprits[0] == call.First
	steps := append(make([]Step, 0, min(call.Attempts, leadingSteps+trailingSteps+2)), first)
	for i, retry := range call.Retries {
		atFirstFault := retry.Next == culprits[0] || i+1 < len(call.Retries) && call.Retries[i+1].Next == culprits[0]
		if retry.Number > leadingSteps && i < len(call.Retries)-trailingSteps && !atFirstFault {
			continue
		}
		step := stepOf(retry.Next)
		step.Number, step.Wait, step.AtFault = retry.Number, retry.Wait(), slices.Contains(culprits, retry.Next)
		if retry.Early() > call.Tolerance {
			step.Early = retry.Early()
		}
		steps = append(steps, step)
	}
	return steps
}

// bystanderStep shows a request beside the response whose wait it fell in.
func bystanderStep(a, trigger *attempt.Attempt) Step {
	step := stepOf(a)
	step.Request = a.Place.Method + " " + a.URL()
	if trigger != nil {
		step.Wait, step.Early, step.AtFault = a.Sent.Sub(trigger.Answered), a.EarlyFor(trigger), true
	}
	return step
}

func stepOf(a *attempt.Attempt) Step {
	signal := a.Signal
	step := Step{
		Sent: a.Sent, Status: int(a.Status), Origin: a.Origin,
		Throttled: signal.Kind.IsThrottle(), Failed: a.Failed(),
		Answer: cmp.Or(signal.Hint.Text, signal.Reason), Hint: signal.Hint.Wait,
	}
	switch a.Outcome {
	case timeline.Answered:
		step.Received = a.Answered
	case timeline.Dropped:
		step.Received, step.Answer = a.Answered, "connection dropped"
	case timeline.Refused:
		step.Received, step.Answer = a.Answered, "could not connect"
	default:
		step.Answer = "no response"
	}
	if a.Stream != nil && a.Stream.EndedEarly() {
		step.Failed, step.Answer = true, a.Stream.Fate()
	}
	if signal.BadRetryAfter != "" && signal.Hint.Source == provider.NoHint {
		step.Answer = "Retry-After: " + redact.Text(signal.BadRetryAfter)
	}
	return step
}
