package analyze

import "slices"

// A Status is the verdict on a run in a word.
type Status string

// The statuses, the gravest first.
const (
	Failed    Status = "failed"
	Unchecked Status = "unchecked"
	// ProgramFailed is a run with no other fault whose command failed or ran out of time.
	ProgramFailed Status = "program-failed"
	Untested      Status = "untested"
	Passed        Status = "passed"
)

// Grounds are all that a run passes or fails on.
type Grounds struct {
	Findings []Finding
	// FailOn is the least level that fails. Off is never.
	FailOn Level
	// Unchecked says that traffic went unseen, and Tested that what was seen
	// put the client to the test.
	Unchecked, Tested bool
	// ProgramFailed says that the command did not get through its work.
	ProgramFailed bool
}

// Status is the one decision behind exit codes, reports and scorecards.
func (g Grounds) Status() Status {
	switch {
	case slices.ContainsFunc(g.Findings, func(f Finding) bool { return f.Fails(g.FailOn) }):
		return Failed
	case g.Unchecked:
		return Unchecked
	case g.ProgramFailed:
		return ProgramFailed
	case !g.Tested:
		return Untested
	}
	return Passed
}

// Fails reports whether the finding fails a run. One that is only Possible never does.
func (f *Finding) Fails(failOn Level) bool {
	return failOn != Off && f.Level >= failOn && f.Confidence > Possible
}

// Drop removes the findings that a team has accepted, and returns their number.
func (r *Result) Drop(accepted func(*Finding) bool) (dropped int) {
	byEndpoint := map[Endpoint]int{}
	r.Findings = slices.DeleteFunc(r.Findings, func(finding Finding) bool {
		if !accepted(&finding) {
			return false
		}
		byEndpoint[finding.Endpoint] += finding.Count()
		dropped += finding.Count()
		return true
	})
	for i := range r.Endpoints {
		r.Endpoints[i].Findings -= byEndpoint[r.Endpoints[i].Endpoint]
	}
	return dropped
}
