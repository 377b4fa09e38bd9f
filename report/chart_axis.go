package report

import (
	"math"
	"strconv"
	"time"
)

// A percent is a place across a chart. With these in place of pixels, a chart
// takes any width and its text keeps its size.
type percent float64

func (p percent) String() string { return strconv.FormatFloat(float64(p), 'f', 2, 64) + "%" }

func share(part, whole time.Duration) percent {
	return percent(100 * min(max(float64(part)/float64(whole), 0), 1))
}

// A stretch is a part of a chart's width.
type stretch struct{ From, To percent }

// Width is never so small that the stretch cannot be seen.
func (s stretch) Width() percent { return max(s.To-s.From, 0.3) }

// A tick is a labelled line of the grid, across the width or at a height.
type tick struct {
	X     percent
	Y     float64
	Label string
}

// roundSteps returns the multiples of a round step from 0 up to end, at most count + 1 of them.
func roundSteps(end float64, count int) []float64 {
	step := math.Pow(10, math.Floor(math.Log10(end/float64(count))))
	for _, factor := range []float64{1, 2, 5, 10} {
		if end/(step*factor) < float64(count+1) {
			step *= factor
			break
		}
	}
	values := make([]float64, int(end/step)+1)
	for i := range values {
		values[i] = float64(i) * step
	}
	return values
}

// roundTimes is roundSteps in the unit that suits the length.
func roundTimes(end time.Duration, count int) (times []time.Duration) {
	unit, _ := unitOf(end)
	for _, value := range roundSteps(float64(end)/float64(unit), count) {
		times = append(times, time.Duration(math.Round(value*float64(unit))))
	}
	return times
}

// timeAxis has few enough ticks for their labels to fit a phone.
func timeAxis(end time.Duration) (ticks []tick) {
	for _, at := range roundTimes(end, 5) {
		ticks = append(ticks, tick{X: share(at, end), Label: inUnitOf(end, at)})
	}
	return ticks
}

func unitOf(d time.Duration) (time.Duration, string) {
	switch {
	case d >= 5*time.Hour:
		return time.Hour, "h"
	case d >= 5*time.Minute:
		return time.Minute, "min"
	case d >= time.Second:
		return time.Second, "s"
	}
	return time.Millisecond, "ms"
}

func inUnitOf(scale, d time.Duration) string {
	if d == 0 {
		return "0"
	}
	unit, name := unitOf(scale)
	return threeFigures(float64(d)/float64(unit)) + " " + name
}

func roughly(d time.Duration) string { return inUnitOf(d, d) }

func threeFigures(value float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// pixels rounds a length, which keeps the markup short.
func pixels(length float64) float64 { return math.Round(length*10) / 10 }
