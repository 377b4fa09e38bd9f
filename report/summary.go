package report

import (
	"fmt"
	"slices"
	"strings"

	"retrylint/analyze"
	"retrylint/probe/scorecard"
	"retrylint/timeline"
)

// status is the word that reports use. To them, a failed program is a failed run.
func (v *view) status() analyze.Status {
	if status := v.Status(); status != analyze.ProgramFailed {
		return status
	}
	return analyze.Failed
}

// partlyRead is false where the only gaps are requests that the client cancelled.
func (v *view) partlyRead() bool {
	return slices.ContainsFunc(v.Result.Coverage, func(spot timeline.BlindSpot) bool { return spot.Kind != timeline.CancelledRequest })
}

// tone is the status that colours the verdict: findings that fail nothing,
// and input that was only partly read, still should not look like a clean run.
func (v *view) tone() analyze.Status {
	if status := v.status(); status != analyze.Passed || v.total == 0 && !v.partlyRead() {
		return status
	}
	return analyze.Untested
}

// verdict is the one sentence to read, which every format carries.
func (v *view) verdict() string {
	switch {
	case v.Scorecard != nil:
		return scoreOf(v.Scorecard)
	case v.total > 0:
		return "Found " + v.tally() + "."
	case v.Unchecked != "" && v.Result.Summary.Exchanges == 0:
		return "No verdict: nothing could be checked."
	case v.Unchecked != "":
		return "No verdict: the traffic could not be checked in full."
	case v.Failure != "":
		return "No verdict: the command did not get through its work."
	case !v.SawTrouble() && v.Result.Summary.Throttled > 0:
		return "No request followed the throttle, so nothing was put to the test: the client may have given up."
	case !v.SawTrouble():
		return "No throttle was seen, so nothing was put to the test."
	case v.Baselined > 0:
		return "No new findings."
	case v.partlyRead():
		return "No findings in what could be read."
	}
	return "No findings."
}

// tally counts faults by level, and then the findings if those are more.
func (v *view) tally() string {
	var parts []string
	var levels [analyze.Error + 1]int
	faults := v.faults()
	for _, g := range faults {
		levels[g.Level]++
	}
	for level := analyze.Error; level >= analyze.Note; level-- {
		if n := levels[level]; n > 0 {
			parts = append(parts, counted(n, level.String()))
		}
	}
	if v.total > len(faults) {
		return strings.Join(parts, ", ") + " (" + counted(v.total, "finding") + ")"
	}
	return strings.Join(parts, ", ")
}

// scope says how much was checked and what is not shown.
func (v *view) scope() string {
	summary := v.Result.Summary
	sentences := []string{fmt.Sprintf("Checked %s with %s.", counted(summary.Exchanges, "exchange"), counted(summary.Throttled, "throttle"))}
	var unshown []string
	if v.Baselined > 0 {
		unshown = append(unshown, fmt.Sprintf("%d in the baseline", v.Baselined))
	}
	if v.Ignored > 0 {
		unshown = append(unshown, fmt.Sprintf("%d ignored", v.Ignored))
	}
	if summary.Hidden > 0 {
		unshown = append(unshown, fmt.Sprintf("%d only possible (see them with --pedantic)", summary.Hidden))
	}
	if unshown != nil {
		sentences = append(sentences, "Findings not shown: "+strings.Join(unshown, ", ")+".")
	}
	return strings.Join(sentences, " ")
}

// conclusion is the verdict with its scope.
func (v *view) conclusion() string { return v.verdict() + " " + v.scope() }

// setting says what was run, and under which faults and settings.
func (v *view) setting() []string {
	var lines []string
	if v.Command != "" {
		lines = append(lines, "Command: "+brief(v.Command))
	}
	if v.Scenario != "" {
		lines = append(lines, "Scenario: "+brief(v.Scenario))
	}
	if v.Settings != "" {
		lines = append(lines, "Settings: "+brief(v.Settings))
	}
	return lines
}

// notices are the report's and the scorecard's remarks.
func (v *view) notices() []string {
	notices := inertAll(append(interceptionNotices(v.Interception), v.Notices...))
	if v.Scorecard != nil {
		notices = append(notices, inertAll(v.Scorecard.Notes)...)
	}
	return notices
}

const maxNamedHosts = 8

// describeBlindSpot says what went unchecked, and at which servers.
func describeBlindSpot(spot timeline.BlindSpot) string {
	text := spot.Message()
	if hosts, rest := head(spot.Hosts, maxNamedHosts); len(hosts) > 0 {
		text += " Traffic to " + strings.Join(hosts, ", ")
		if rest > 0 {
			text += " and others"
		}
		text += "."
	}
	return inert(text)
}

// describeWithAdvice is describeBlindSpot with the remedy on further lines.
func describeWithAdvice(spot timeline.BlindSpot) string {
	return strings.Join(append([]string{describeBlindSpot(spot)}, adviceOn[spot.Kind]...), "\n")
}

// leftOut owns up to a format's limit.
func leftOut(faults int) string {
	return fmt.Sprintf("Left out: %s. --format json has every finding.", counted(faults, "more fault"))
}

// A remark is something that a CI system should show besides the findings.
type remark struct {
	level       analyze.Level
	title, text string
}

// remarks come with the most important first and the conclusion last.
func (v *view) remarks(faultsLeftOut int) []remark {
	var remarks []remark
	if v.Unchecked != "" {
		remarks = append(remarks, remark{analyze.Error, "could not check", inert(v.Unchecked)})
	}
	if v.Failure != "" {
		remarks = append(remarks, remark{analyze.Error, "command failed", inert(v.Failure)})
	}
	for _, scenario := range v.runs() {
		level, name := analyze.Note, inert(scenario.Name)
		if scenario.Result == scorecard.Fail {
			level = analyze.Error
		}
		remarks = append(remarks, remark{level, "scenarios", fmt.Sprintf("%s under %s: %s", scenario.Result, name, outcomeOf(scenario))})
	}
	for _, spot := range v.Result.Coverage {
		remarks = append(remarks, remark{analyze.Warning, "not checked", describeWithAdvice(spot)})
	}
	if faultsLeftOut > 0 {
		remarks = append(remarks, remark{analyze.Warning, "left out", leftOut(faultsLeftOut)})
	}
	for _, notice := range append(v.setting(), v.notices()...) {
		remarks = append(remarks, remark{analyze.Note, "notice", notice})
	}
	level := analyze.Note
	if v.Status() == analyze.Untested {
		level = analyze.Warning
	}
	return append(remarks, remark{level, "summary", v.conclusion()})
}
