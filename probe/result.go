package probe

import (
	"fmt"
	"slices"
	"strings"

	"retrylint/analyze"
	"retrylint/probe/scorecard"
	"retrylint/probe/trial"
	"retrylint/proxy"
	"retrylint/timeline"
)

// A Result is a scorecard and what stood in its way.
type Result struct {
	Scorecard scorecard.Scorecard
	// Total is the counts, unsifted findings and blind spots of all runs.
	Total        *analyze.Result
	Interception timeline.Interception
	// Unchecked says why the probe was not finished or tested nothing, or is "".
	Unchecked string
	// Output is the end of what the command printed, secrets and all, if it may say why.
	Output string
}

func (q *inquiry) result(rows []*row) *Result {
	c, causes := q.control, nameCauses(rows)
	result := &Result{}
	card := &result.Scorecard
	card.Control = scorecard.Control{
		Ending: c.ending, Behaviour: c.behaviour(), Requests: len(c.requests),
		Endpoints: namesOf(c.targets), LeftOut: namesOf(c.leftOut), Findings: q.Sift(c.outcome.Result.Findings...),
	}
	runs := []*run{c.run}
	for _, w := range rows {
		card.Scenarios, runs = append(card.Scenarios, q.score(w)), append(runs, w.runs...)
	}
	var total analyze.Total
	var all proxy.Account
	for _, r := range runs {
		total.Add(r.name(), r.outcome.Result)
		result.Interception.Merge(r.outcome.Interception)
		result.note(r.outcome.Notices()...)
		all.FakedWrites += r.outcome.Account.FakedWrites
		all.Held = append(all.Held, r.outcome.Account.Held...)
	}
	result.Total = total.Result()
	// A cause is told only while a finding that counts still has it.
	result.note(slices.DeleteFunc(causes, func(cause string) bool { return !hasCause(card, cause) })...)
	result.note(q.coverageNotes(rows)...)

	held, heldAdvice := trial.ExplainHeld(all.Held, q.Setup.Proxy.Writes == proxy.ForwardWrites)
	result.note(q.trafficNote(all.FakedWrites))
	result.note(heldAdvice...)
	switch {
	case q.halt != nil:
		result.Unchecked = q.halt.reason
		if result.note(q.halt.advice...); q.halt.output != nil {
			result.Output = q.halt.output.String()
		}
	case c.ending == scorecard.Failed:
		result.Unchecked = "The command fails without faults (" + c.outcome.Failure + "), so only what it sent was judged."
		if result.Output = c.output.String(); q.Setup.Proxy.Offline {
			result.note("If it needs real answers, leave out --offline, or give it a recording with --replay.")
		}
	case held != "":
		result.Unchecked = held
	case len(c.targets) == 0 && q.Aim != nil:
		result.Unchecked = "No request of the control matches --path."
	case card.Count(scorecard.Pass)+card.Count(scorecard.Fail) == 0:
		result.Unchecked = "No scenario put the command to the test."
	}
	return result
}

func hasCause(card *scorecard.Scorecard, note string) bool {
	return slices.ContainsFunc(card.Findings(), func(f analyze.Finding) bool { return f.Cause != "" && strings.HasPrefix(note[1:], f.Cause[1:]) })
}

func (r *Result) note(notes ...string) {
	for _, note := range notes {
		if !slices.Contains(r.Scorecard.Notes, note) {
			r.Scorecard.Notes = append(r.Scorecard.Notes, note)
		}
	}
}

// coverageNotes say what was not reached or not waited for.
func (q *inquiry) coverageNotes(rows []*row) (notes []string) {
	c := q.control
	if len(c.leftOut) > 0 {
		notes = append(notes, fmt.Sprintf("Faults were aimed at %d endpoints, the most that a probe takes. Left out: %s. --path GLOB chooses others.",
			maxTargets, list(namesOf(c.leftOut))))
	}
	var unreached []*target
	var unwatched, timedOut bool
	for _, w := range rows {
		unreached = append(unreached, w.unreached...)
		if q.score(w).Result == scorecard.Untested {
			for _, r := range w.runs {
				unwatched, timedOut = unwatched || r.outcome.Stop == trial.Quiet, timedOut || r.outcome.Stop == trial.TimedOut
			}
		}
	}
	if len(unreached) > 0 && q.halt == nil {
		notes = append(notes, "Not tested under every scenario, since the command did not send them again: "+list(namesOf(unreached))+". "+keepsStateAdvice)
	}
	if unwatched && !q.Thorough {
		notes = append(notes, "A client that might still have come back is untested; --thorough sits out every wait.")
	}
	if timedOut {
		notes = append(notes, "Some runs timed out before they showed a verdict; raise --timeout.")
	}
	if c.ending == scorecard.Stopped && q.halt == nil {
		notes = append(notes, "The command was still running when the control was stopped, so it was judged as a service, on what it had sent "+
			"by then. --thorough and --timeout give it longer, and --drive CMD gives a server work and an outcome.")
	}
	if q.clashed {
		notes = append(notes, "Runs side by side got in each other's way, so some were repeated alone. Leave out --jobs for this command.")
	}
	if c.recording != nil && c.recording.Omitted() > 0 {
		notes = append(notes, "Too large to replay, and so asked for again in each run: "+counted(c.recording.Omitted(), "answer")+".")
	}
	return notes
}

// trafficNote says which requests were real.
func (q *inquiry) trafficNote(faked int) string {
	options := q.Setup.Proxy
	fakes := ""
	if faked > 0 {
		fakes = " With --fake-writes, " + counted(faked, "write") + " got a made-up success."
	}
	switch {
	case options.Offline:
		return "Offline: the proxy forwarded no request."
	case options.Writes == proxy.ForwardWrites:
		return "The control's writes went to the real API, once (--forward-writes)." + fakes
	}
	return "The proxy forwarded no write to the real API; that takes --forward-writes." + fakes
}
