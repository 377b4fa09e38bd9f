package probe

import (
	"cmp"
	"slices"
	"strings"

	"retrylint/analyze"
	"retrylint/probe/scorecard"
	"retrylint/probe/trial"
	"retrylint/proxy/fault"
)

// A row is one scenario, in as many runs as it takes to reach every target.
type row struct {
	scenario fault.Scenario
	runs     []*run
	// verdicts has one for each target that met the fault, and unreached the rest.
	verdicts  []verdict
	unreached []*target
	// lacking are the dialects that have no such fault.
	lacking []string
	// idle says why it was not run at all, if it was not.
	idle string
	// suspect says that the command failed or strayed in a way that another run
	// beside it could have caused.
	suspect bool
}

// try runs a scenario until each of its targets has met the fault. One that ends
// the run at its first target leaves the others to the next run.
func (q *inquiry) try(scenario fault.Scenario, alone bool) (*row, error) {
	w := &row{scenario: scenario}
	var pending []*target
	pending, w.lacking = q.control.targetsOf(scenario, len(q.Scenarios) > 0)
	switch {
	case q.halted():
		w.idle = "not run"
	case len(pending) == 0:
		w.idle = "made no request that the scenario applies to"
	case scenario.Name == fault.RateLimit && q.control.ending == scorecard.Succeeded && len(q.control.requests) <= max(q.Faults.Limit, 1):
		w.idle = "made too few requests to meet the limit"
	}
	for w.idle == "" && len(pending) > 0 && !q.halted() {
		r := q.newRun(&scenario, pending)
		if err := q.attack(r); err != nil {
			return nil, err
		}
		w.runs = append(w.runs, r)
		repeated, crashed, err := q.judge(r, alone)
		if err != nil {
			return nil, err
		}
		verdicts := q.verdictsOn(r, repeated)
		w.suspect = w.suspect || crashed || len(verdicts) == 0 && scenario.Name != fault.RateLimit || len(r.requests) == 0
		w.verdicts = append(w.verdicts, verdicts...)
		pending = slices.DeleteFunc(slices.Clone(pending), func(t *target) bool {
			return scenario.Name == fault.RateLimit || slices.ContainsFunc(verdicts, func(v verdict) bool { return v.target == t })
		})
		if len(verdicts) == 0 {
			break
		}
	}
	if w.idle == "" {
		w.unreached = pending
	}
	return w, nil
}

// judge completes a run's findings with those that need the control.
func (q *inquiry) judge(r *run, alone bool) (repeated map[*call]repeats, crashed bool, err error) {
	result := r.outcome.Result
	if reason, advice := r.outcome.Blind(); len(r.requests) == 0 && alone && !r.wasHeld() {
		q.stop(&halt{"The command sent requests in the control, and none when it was run again: it keeps state.", []string{keepsStateAdvice}, r.output})
	} else if reason != "" && len(r.requests) > 0 {
		q.stop(&halt{reason, advice, r.output})
	}
	result.Drop(func(f *analyze.Finding) bool {
		return q.isPollAtItsPace(f, r) || q.isTheControls(f, r) || r.isOutdone(f)
	})
	if repeated, err = q.repeatDoubtful(r); err != nil || r.outcome.Stop == trial.Interrupted {
		return repeated, false, err
	}
	findings, crashed := q.compare(r, repeated)
	if crashed && alone {
		if works, err := q.worksAgain(); !works {
			r.outcome.Stop = trial.Interrupted // Its outcome says nothing.
			return repeated, false, err
		}
	}
	result.Add(findings...)
	return repeated, crashed, nil
}

// isTheControls recognises a finding that owes nothing to the scenario.
func (q *inquiry) isTheControls(f *analyze.Finding, r *run) bool {
	return slices.ContainsFunc(q.control.outcome.Result.Findings, func(known analyze.Finding) bool { return known.Fingerprint() == f.Fingerprint() }) &&
		!slices.ContainsFunc(r.calls, func(c *call) bool { return c.first().Endpoint() == f.Endpoint })
}

func (w *row) findings() (findings []analyze.Finding) {
	for _, r := range w.runs {
		findings = append(findings, r.outcome.Result.Findings...)
	}
	return findings
}

// score sums a row up. Its words come from whatever decided its result.
func (q *inquiry) score(w *row) scorecard.Scenario {
	unseen := slices.DeleteFunc(slices.Clone(w.verdicts), func(v verdict) bool { return v.seen })
	cutShort := len(w.unreached) > 0 && q.halted()
	grounds := analyze.Grounds{Findings: q.Sift(w.findings()...), FailOn: q.FailOn, Tested: len(w.verdicts) > 0 && len(unseen) == 0 && !cutShort}
	s := scorecard.Scenario{
		Name: w.scenario.Name, Result: scorecard.ResultOf(grounds.Status()), Fault: w.scenario.Story(q.Faults), Findings: grounds.Findings,
	}
	switch {
	case s.Result == scorecard.Fail:
		for _, f := range s.Findings {
			if f.Fails(q.FailOn) && !slices.Contains(s.Endpoints, f.Endpoint) {
				s.Endpoints, s.Behaviour = append(s.Endpoints, f.Endpoint), cmp.Or(s.Behaviour, asClause(f.Message))
			}
		}
	case s.Result == scorecard.Pass:
		s.Endpoints, s.Behaviour = endpointsOf(w.verdicts), w.verdicts[0].behaviour
		if more := len(s.Endpoints) - 1; more > 0 {
			s.Behaviour += "; passed at " + counted(more, "more endpoint")
		}
		if accepted := (analyze.Grounds{Findings: w.findings(), FailOn: q.FailOn}); accepted.Status() == analyze.Failed {
			s.Behaviour += "; the fault is accepted"
		}
	case len(unseen) > 0:
		s.Endpoints, s.Behaviour = endpointsOf(unseen), unseen[0].behaviour
	case w.idle != "" && w.idle != "not run" && len(w.lacking) > 0:
		s.Result, s.Behaviour = scorecard.Skipped, "not run: "+strings.Join(w.lacking, " and ")+" never sends this"
		s.Fault = "Nothing, since the API has no such fault."
	case w.idle != "":
		s.Behaviour = w.idle
	case w.scenario.Name == fault.RateLimit:
		s.Behaviour = "made too few requests to meet the limit"
	default:
		s.Endpoints, s.Behaviour = namesOf(w.unreached), "did not send the control's request again"
	}
	return s
}

func endpointsOf(verdicts []verdict) []analyze.Endpoint {
	targets := make([]*target, len(verdicts))
	for i, v := range verdicts {
		targets[i] = v.target
	}
	return namesOf(targets)
}
