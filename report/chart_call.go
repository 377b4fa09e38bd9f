package report

import (
	"fmt"
	"slices"
	"time"

	"retrylint/analyze"
	"retrylint/timeline"
)

// A timelineChart gives each request of the evidence a row on one axis of time.
type timelineChart struct {
	Rows  []timelineRow
	Ticks []tick
}

// A timelineRow is a request or, with Skipped set, attempts that are not shown.
type timelineRow struct {
	Label, Offset, Status, Remark string
	Tone                          string
	Skipped                       int
	// Flight is from sending to the answer, or the time that the skipped attempts lie in.
	Flight stretch
	// Waits are the one in force when the request left, and the one that its answer asks for.
	Waits []stretch
}

func newTimelineChart(f *analyze.Finding) *timelineChart {
	rows := rowsOf(f, len(f.Evidence))
	if len(rows) == 0 {
		return nil
	}
	// The last answer's wait says nothing of the client, and may dwarf the rest.
	asks := func(i int) bool { return rows[i].Hint > 0 && (i == 0 || rows[i].Number > 0 && i < len(rows)-1) }
	start, end := rows[0].Sent, rows[0].Sent.Add(time.Millisecond)
	for i, r := range rows {
		if start, end = min(start, r.Sent), max(end, r.Sent, r.Received); asks(i) {
			end = max(end, r.Received.Add(r.Hint))
		}
	}
	length := end.Sub(start) + end.Sub(start)/25
	between := func(from, to timeline.Instant) stretch {
		return stretch{share(from.Sub(start), length), share(max(from, to).Sub(start), length)}
	}
	chart := &timelineChart{Ticks: timeAxis(length)}
	var inForce []stretch
	for i, r := range rows {
		if r.skipped > 0 {
			chart.Rows = append(chart.Rows, timelineRow{Skipped: r.skipped, Flight: between(rows[max(i-1, 0)].Sent, r.Sent)})
			inForce = nil
			if r.Early > 0 {
				inForce = []stretch{between(r.Sent.Add(-r.Wait), r.Sent.Add(r.Early))}
			}
		}
		row := timelineRow{Label: r.label, Offset: r.offset, Status: r.status, Remark: r.remark, Tone: toneOf(r.Step), Flight: between(r.Sent, r.Received), Waits: inForce}
		if r.Number > 0 {
			inForce = nil
		}
		if asks(i) {
			inForce = []stretch{between(r.Received, r.Received.Add(r.Hint))}
			row.Waits = slices.Concat(row.Waits, inForce)
		}
		chart.Rows = append(chart.Rows, row)
	}
	if last := rows[len(rows)-1]; last.Number > 0 && last.Number < f.Attempts {
		chart.Rows = append(chart.Rows, timelineRow{Skipped: f.Attempts - last.Number, Flight: between(last.Sent, start.Add(length))})
	}
	return chart
}

func toneOf(step analyze.Step) string {
	switch {
	case step.AtFault:
		return "wrong"
	case step.Failed || step.Status == 0:
		return "refused"
	}
	return "served"
}

// The plot of a waitChart, in pixels.
const (
	waitsLeft, waitsRight = 52.0, 292.0
	waitsTop, waitsBottom = 8.0, 96.0
)

// A waitChart plots the wait before each attempt, over those of the fault's other calls.
type waitChart struct {
	Ticks  []tick
	Points []waitPoint
	// Curves break where attempts are not shown.
	Curves, Others []string
	// Breaks are the places of those attempts.
	Breaks []float64
}

type waitPoint struct {
	X, Y               float64
	Label, Title, Tone string
	// Asked is the wait that the server stated, if its Height is not 0.
	Asked struct{ X, Y, Width, Height float64 }
}

// newWaitChart returns nil for a call with too few waits to show a schedule.
func newWaitChart(f *analyze.Finding, others []*analyze.Finding) *waitChart {
	const leastRetries = 3
	retries := slices.DeleteFunc(slices.Clone(f.Evidence), func(step analyze.Step) bool { return step.Number < 2 })
	if len(retries) < leastRetries {
		return nil
	}
	// A stretch of attempts that are not shown takes one slot.
	slotOf, slots := map[int]int{}, 0
	for i, step := range retries {
		if i > 0 && step.Number > retries[i-1].Number+1 {
			slots++
		}
		slotOf[step.Number], slots = slots, slots+1
	}
	asked := map[int]time.Duration{}
	// The floor keeps the noise of a tight loop from looking like a curve.
	longest := 100 * time.Millisecond
	for _, call := range append([]*analyze.Finding{f}, others...) {
		for _, step := range call.Evidence {
			if _, plotted := slotOf[step.Number]; plotted {
				longest = max(longest, step.Wait)
			}
			if _, plotted := slotOf[step.Number+1]; plotted && call == f {
				asked[step.Number+1], longest = step.Hint, max(longest, step.Hint)
			}
		}
	}
	plot := waitPlot{slotOf, (waitsRight - waitsLeft) / float64(slots), longest}
	chart := &waitChart{Curves: plot.curves(retries)}
	for _, other := range others {
		chart.Others = append(chart.Others, plot.curves(other.Evidence)...)
	}
	for _, at := range roundTimes(longest, 3) {
		chart.Ticks = append(chart.Ticks, tick{Y: plot.y(at), Label: inUnitOf(longest, at)})
	}
	for i, step := range retries {
		point := plot.point(step, asked[step.Number])
		// Labels are of up to seven characters.
		if i == 0 || i == len(retries)-1 || plot.slot >= 30 && step.Number < 100 && retries[i+1].Number < 100 {
			point.Label = fmt.Sprint("#", step.Number)
		}
		if i > 0 && step.Number > retries[i-1].Number+1 {
			chart.Breaks = append(chart.Breaks, pixels(point.X-plot.slot))
		}
		chart.Points = append(chart.Points, point)
	}
	return chart
}

type waitPlot struct {
	slotOf  map[int]int
	slot    float64
	longest time.Duration
}

func (p waitPlot) x(attempt int) float64 {
	return pixels(waitsLeft + p.slot*(float64(p.slotOf[attempt])+0.5))
}

func (p waitPlot) y(wait time.Duration) float64 {
	return pixels(waitsBottom - (waitsBottom-waitsTop)*float64(share(wait, p.longest))/100)
}

func (p waitPlot) point(step analyze.Step, asked time.Duration) waitPoint {
	point := waitPoint{X: p.x(step.Number), Y: p.y(step.Wait), Title: fmt.Sprintf("#%d waited %s", step.Number, seconds(step.Wait)), Tone: toneOf(step)}
	point.Asked.X, point.Asked.Y = pixels(point.X-p.slot/2), p.y(asked)
	point.Asked.Width, point.Asked.Height = pixels(p.slot), pixels(waitsBottom-point.Asked.Y)
	return point
}

func (p waitPlot) curves(steps []analyze.Step) (curves []string) {
	previous := 0
	for _, step := range steps {
		if _, plotted := p.slotOf[step.Number]; !plotted {
			continue
		}
		if step.Number != previous+1 {
			curves = append(curves, "")
		}
		curves[len(curves)-1] += fmt.Sprint(p.x(step.Number), ",", p.y(step.Wait), " ")
		previous = step.Number
	}
	return curves
}
