package analyze

import (
	"cmp"
	"slices"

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
func (j *judge) describe(rule *Rule, level Level, call *Call, fault *Fault) *Finding {
	culprit := fault.Culprits[0]
	finding := &Finding{
		Rule: rule.ID, Level: level, Confidence: fault.Confidence,
		Message: j.shared(fault.Message), Cause: j.shared(fault.Cause), Fix: j.shared(cmp.Or(fault.Fix, rule.Fix)),
		Endpoint: culprit.endpoint.Endpoint, URL: culprit.url(), SDK: j.shared(culprit.SDK.String()),
		Attempts: call.Attempts, Poll: call.Poll, Origin: culprit.origin, Code: culprit.code,
	}
	if finding.Endpoint.Host != culprit.site.host {
		finding.Endpoint = endpointOf(finding.Endpoint.Method, culprit.site.host, culprit.path())
	}
	if fault.Trigger != nil {
		finding.Evidence = []Step{bystanderStep(fault.Trigger, nil), bystanderStep(culprit, fault.Trigger)}
	} else {
		finding.Evidence = callSteps(call, fault.Culprits)
	}
	return finding
}

func callSteps(call *Call, culprits []*Attempt) []Step {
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
func bystanderStep(attempt, trigger *Attempt) Step {
	step := stepOf(attempt)
	step.Request = attempt.endpoint.Method + " " + attempt.url()
	if trigger != nil {
		step.Wait, step.Early, step.AtFault = attempt.Sent.Sub(trigger.Answered), attempt.EarlyFor(trigger), true
	}
	return step
}

func stepOf(attempt *Attempt) Step {
	signal := attempt.Signal
	step := Step{
		Sent: attempt.Sent, Status: int(attempt.Status), Origin: attempt.origin,
		Throttled: signal.Kind.IsThrottle(), Failed: attempt.Failed(),
		Answer: cmp.Or(signal.Hint.Text, signal.Reason), Hint: signal.Hint.Wait,
	}
	switch attempt.Outcome {
	case timeline.Answered:
		step.Received = attempt.Answered
	case timeline.Dropped:
		step.Received, step.Answer = attempt.Answered, "connection dropped"
	default:
		step.Answer = "no response"
	}
	if signal.BadRetryAfter != "" && signal.Hint.Source == provider.NoHint {
		step.Answer = "Retry-After: " + redact.Text(signal.BadRetryAfter)
	}
	return step
}

func (a *Attempt) url() string {
	scheme := "http://"
	if a.secure {
		scheme = "https://"
	}
	return scheme + a.site.host + redact.Target(a.target)
}
