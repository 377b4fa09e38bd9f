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
func (j *judge) describe(c charge) *Finding {
	finding := j.outline(c)
	j.addDetail(finding, c)
	return finding
}

// outline gives a finding what decides its kind, which is all that most of a storm's need.
func (j *judge) outline(c charge) *Finding {
	culprit := c.Culprits[0]
	return &Finding{
		Rule: c.rule.ID, Level: c.level, Confidence: c.Confidence, Cause: c.Cause, Endpoint: culprit.Endpoint(), SDK: j.shared(culprit.SDK.String()),
		Attempts: c.call.Attempts, Poll: c.call.Poll, Pooled: c.Pooled, Origin: culprit.Origin, Code: codeOf(culprit, c.call),
	}
}

func (j *judge) addDetail(f *Finding, c charge) {
	f.Message, f.Cause, f.Fix, f.URL = j.shared(c.Message), j.shared(c.Cause), j.shared(cmp.Or(c.Fix, c.rule.Fix)), c.Culprits[0].URL()
	if c.Trigger != nil {
		f.Evidence = []Step{bystanderStep(c.Trigger, nil), bystanderStep(c.Culprits[0], c.Trigger)}
	} else {
		f.Evidence = callSteps(c.call, c.Culprits)
	}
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
