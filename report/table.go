package report

import (
	"bufio"
	"slices"
	"strconv"
	"strings"

	"github.com/fatih/color"
	"github.com/olekukonko/tablewriter/tw"

	"retrylint/analyze"
	"retrylint/probe/scorecard"
)

const (
	maxTableGroups    = 100
	maxTableEndpoints = 15
)

// writeTable ends with the verdict, which is what stays on the screen.
func writeTable(out *bufio.Writer, v *view, style Style) error {
	t := newTerminal(out, style)
	groups, rest := head(v.faults(), maxTableGroups)
	for _, g := range groups {
		t.group(g)
		t.line("")
	}
	if rest > 0 {
		t.paragraph(0, leftOut(rest))
		t.line("")
	}
	if err := t.endpoints(v.Result.Endpoints); err != nil {
		return err
	}
	if err := t.scorecard(v); err != nil {
		return err
	}
	t.caveats(v)
	t.paragraph(0, v.verdict(), statusColors[v.tone()], color.Bold)
	t.paragraph(0, v.scope())
	return nil
}

var statusColors = map[analyze.Status]color.Attribute{
	analyze.Failed: color.FgRed, analyze.Unchecked: color.FgRed, analyze.Untested: color.FgYellow, analyze.Passed: color.FgGreen,
}

var endpointHeader = []string{"Endpoint", "Calls", "Throttles", "Retries", "Wasted", "Findings"}

// unknownCount stands where calls could not be told apart, as the policy then says.
const unknownCount = "?"

func endpointCounts(e analyze.EndpointSummary) []string {
	calls, retries, wasted := strconv.Itoa(e.Calls), strconv.Itoa(e.Retries), strconv.Itoa(e.Wasted)
	if e.Ambiguous {
		calls, retries, wasted = unknownCount, unknownCount, unknownCount
	}
	return []string{calls, strconv.Itoa(e.Throttles), retries, wasted, strconv.Itoa(e.Findings)}
}

// eventful leaves out the endpoints at which nothing went wrong.
func eventful(endpoints []analyze.EndpointSummary) []analyze.EndpointSummary {
	return slices.DeleteFunc(slices.Clone(endpoints), func(e analyze.EndpointSummary) bool {
		return e.Throttles+e.Retries+e.Findings == 0 && !e.Ambiguous
	})
}

func (t *terminal) endpoints(all []analyze.EndpointSummary) error {
	shown, _ := head(eventful(all), maxTableEndpoints)
	if len(shown) == 0 {
		return nil
	}
	room := t.width - len(gutter+strings.Join(endpointHeader[1:], gutter))
	if calls := slices.MaxFunc(shown, func(a, b analyze.EndpointSummary) int { return a.Calls - b.Calls }).Calls; calls > 99999 {
		room -= len(strconv.Itoa(calls)) - len("Calls")
	}
	alignment := append(tw.Alignment{tw.AlignLeft}, slices.Repeat(tw.Alignment{tw.AlignRight}, len(endpointHeader)-1)...)
	if err := t.grid(endpointHeader, alignment, endpointRows(shown, room)); err != nil {
		return err
	}
	if rest := len(all) - len(shown); rest > 0 {
		t.paragraph(0, "and "+counted(rest, "more endpoint"), color.Faint)
	}
	t.line("")
	t.policies(shown)
	return nil
}

// endpointRows gives each host a row of its own, with its paths below, when
// host and path do not fit side by side.
func endpointRows(endpoints []analyze.EndpointSummary, room int) [][]string {
	var rows [][]string
	crowded := slices.ContainsFunc(endpoints, func(e analyze.EndpointSummary) bool { return columnsOf(inert(e.String())) > room })
	for i, e := range endpoints {
		name := inert(e.String())
		if crowded {
			if i == 0 || endpoints[i-1].Host != e.Host {
				rows = append(rows, []string{shorten(inert(e.Host), room)})
			}
			name = "  " + shorten(inert(e.Method+" "+e.Path), room-2)
		}
		rows = append(rows, append([]string{name}, endpointCounts(e)...))
	}
	return rows
}

func fitEndpoint(e analyze.Endpoint, columns int) string { return shorten(inert(e.String()), columns) }

func (t *terminal) policies(endpoints []analyze.EndpointSummary) {
	endpoints = slices.DeleteFunc(slices.Clone(endpoints), func(e analyze.EndpointSummary) bool { return e.Policy == "" })
	if len(endpoints) == 0 {
		return
	}
	t.heading("How the client retries")
	for _, e := range endpoints {
		t.line("  " + fitEndpoint(e.Endpoint, t.width-2))
		t.paragraph(4, brief(e.Policy))
	}
	t.line("")
}

var scorecardHeader = []string{"Scenario", "Result", "What the client did"}

var resultColors = map[scorecard.Result]color.Attribute{
	scorecard.Pass: color.FgGreen, scorecard.Fail: color.FgRed, scorecard.Untested: color.FgYellow, scorecard.Skipped: color.Faint,
}

func (t *terminal) scorecard(v *view) error {
	card := v.Scorecard
	if card == nil {
		return nil
	}
	t.line("Probe of " + shorten(inert(card.Command), t.width-len("Probe of ")))
	t.paragraph(0, v.controlLine())
	t.line("")
	nameWidth := len("Scenario")
	for _, scenario := range card.Scenarios {
		nameWidth = max(nameWidth, len(scenario.Name))
	}
	room := t.width - nameWidth - len(scorecard.Untested) - 2*len(gutter)
	var rows [][]string
	for _, scenario := range card.Scenarios {
		result := t.paint(string(scenario.Result), resultColors[scenario.Result], color.Bold)
		rows = append(rows, []string{inert(scenario.Name), result, strings.Join(wrap(outcomeOf(scenario), room), "\n")})
	}
	defer t.line("")
	return t.grid(scorecardHeader, slices.Repeat(tw.Alignment{tw.AlignLeft}, 3), rows)
}

// caveats lists what went unchecked. Advice that blind spots share is given once.
func (t *terminal) caveats(v *view) {
	if len(v.Result.Coverage) > 0 {
		t.heading("Not checked")
		advised := map[string]bool{}
		for _, spot := range v.Result.Coverage {
			t.paragraph(2, describeBlindSpot(spot))
			for _, advice := range adviceOn[spot.Kind] {
				if !advised[advice] {
					t.item(4, advice)
				}
				advised[advice] = true
			}
		}
		t.line("")
	}
	if notices := append(v.setting(), v.notices()...); len(notices) > 0 {
		for _, notice := range notices {
			t.paragraph(0, notice)
		}
		t.line("")
	}
	t.paragraph(0, inert(v.Failure), color.FgRed)
	t.paragraph(0, inert(v.Unchecked), color.FgRed)
}
