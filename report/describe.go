package report

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"retrylint/analyze"
)

// maxSteps is the most evidence that a text format shows of one call.
const maxSteps = 12

// A row is a step of evidence in words.
type row struct {
	analyze.Step
	label, offset, status, remark string
	// skipped counts the attempts just before this one that are not shown.
	skipped int
}

// rowsOf puts a finding's evidence into words, timed from its first step.
func rowsOf(f *analyze.Finding, limit int) []row {
	steps := tellingSteps(f.Evidence, limit)
	rows := make([]row, len(steps))
	var previous analyze.Step
	spansFiles := slices.ContainsFunc(steps, func(step analyze.Step) bool { return step.Origin.File != steps[0].Origin.File })
	for i, step := range steps {
		rows[i] = row{
			Step:    step,
			label:   "new",
			offset:  seconds(step.Sent.Sub(steps[0].Sent)),
			status:  "---",
			remark:  remarkOn(step, previous, f.Endpoint.Host),
			skipped: max(step.Number-previous.Number-1, 0),
		}
		if spansFiles && (i == 0 || step.Origin.File != previous.Origin.File) {
			rows[i].remark = strings.TrimPrefix(rows[i].remark+", in "+brief(filepath.Base(step.Origin.File)), ", ")
		}
		if step.Number > 0 {
			rows[i].label = "#" + strconv.Itoa(step.Number)
		} else if !step.AtFault {
			rows[i].label = "prior"
		}
		if step.Status > 0 {
			rows[i].status = strconv.Itoa(step.Status)
		}
		previous = step
	}
	return rows
}

// tellingSteps keeps the run of steps that leads into the fault, and the last.
func tellingSteps(steps []analyze.Step, limit int) []analyze.Step {
	if len(steps) <= limit {
		return steps
	}
	firstFault := slices.IndexFunc(steps, func(step analyze.Step) bool { return step.AtFault })
	start := min(max(firstFault-limit+2, 0), len(steps)-limit)
	return append(slices.Clone(steps[start:start+limit-1]), steps[len(steps)-1])
}

// remarkOn says how a step was timed, and what is new in its answer.
func remarkOn(step, previous analyze.Step, host string) string {
	var parts []string
	switch {
	case step.Early > 0:
		parts = append(parts, seconds(step.Early)+" early")
	case step.Number > 1:
		parts = append(parts, "waited "+seconds(step.Wait))
	}
	if step.Answer != "" && step.Answer != previous.Answer {
		parts = append(parts, brief(step.Answer))
	}
	if step.Request != "" {
		parts = append(parts, brief(withoutHost(step.Request, host)))
	}
	return strings.Join(parts, ", ")
}

// withoutHost shortens "GET https://host/a" to "GET /a".
func withoutHost(request, host string) string {
	method, address, _ := strings.Cut(request, " ")
	_, address, _ = strings.Cut(address, "://")
	if target, found := strings.CutPrefix(address, host+"/"); found {
		return method + " /" + target
	}
	return request
}

func notShown(attempts int) string { return "… " + counted(attempts, "attempt") + " not shown" }

func (r row) String() string {
	return strings.TrimSpace(r.label + "  " + r.offset + "  " + r.status + "  " + r.remark)
}

func (g *group) endpoint() string { return brief(g.Endpoint.String()) }

// title names a group in a line.
func (g *group) title() string { return g.Rule + " " + g.endpoint() }

// extent says how often, where and how surely the fault was seen. It is ""
// for one certain finding with nothing to add.
func (g *group) extent() string {
	var parts []string
	if frequency := g.frequency(); frequency != "" {
		parts = append(parts, frequency)
	}
	if g.others != nil {
		parts = append(parts, g.otherEndpoints())
	}
	if g.scenarios != nil {
		parts = append(parts, "Under "+inert(strings.Join(g.scenarios, ", "))+".")
	}
	if g.SDK != "" {
		parts = append(parts, "Client: "+brief(g.SDK)+".")
	}
	if g.Confidence == analyze.Possible {
		parts = append(parts, "Only possible: there is an innocent reading.")
	}
	return strings.Join(parts, " ")
}

func (g *group) frequency() string {
	seen, total, noun := g.count(), g.outOf(), g.OutOf.Noun
	byCall, ending := strings.HasSuffix(noun, "call"), "; one is shown."
	if seen == 1 {
		ending = "."
	}
	switch {
	case g.Pooled:
		return "Seen among " + counted(total, noun) + "."
	case total < seen && seen == 1:
		return ""
	case total < seen:
		return "Seen in " + counted(seen, "call") + ending
	case total == 1:
		return "Seen with the only " + noun + "."
	case byCall:
		return fmt.Sprintf("Seen in %d of %s%s", seen, counted(total, noun), ending)
	}
	return fmt.Sprintf("Seen after %d of %s%s", seen, counted(total, noun), ending)
}

func (g *group) otherEndpoints() string {
	const named = 3
	shown, rest := head(g.others, named)
	var names []string
	for _, e := range shown {
		names = append(names, brief(e.Method+" "+e.Path))
	}
	if rest > 0 {
		return "Also at " + strings.Join(names, ", ") + " and " + counted(rest, "more endpoint") + "."
	}
	return "Also at " + strings.Join(names, ", ") + "."
}

// advice is the cause and the fix, a line each.
func (g *group) advice() []string {
	var lines []string
	if g.Cause != "" {
		lines = append(lines, "Likely cause: "+brief(g.Cause))
	}
	if g.Fix != "" {
		lines = append(lines, "Fix: "+brief(g.Fix))
	}
	return lines
}

// details is the whole of a group as plain lines.
func (g *group) details() string {
	lines := []string{brief(g.Message)}
	for _, row := range rowsOf(g.Finding, maxSteps) {
		if row.skipped > 0 {
			lines = append(lines, "  "+notShown(row.skipped))
		}
		lines = append(lines, "  "+row.String())
	}
	if extent := g.extent(); extent != "" {
		lines = append(lines, extent)
	}
	return strings.Join(slices.Concat(lines, g.advice(), g.places()), "\n")
}

// places says where the request was made and recorded, as far as is known.
func (g *group) places() []string {
	lines := codeLines(g.Code)
	if place := describeOrigin(g.Origin); place != "" {
		lines = append(lines, "Recorded at "+place)
	}
	return lines
}
