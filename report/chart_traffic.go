package report

import (
	"fmt"
	"strings"
	"time"

	"retrylint/analyze"
)

const (
	// The plot of a trafficChart, in pixels.
	trafficTop, trafficBottom = 8.0, 128.0
	// A bar holds about requestsPerBar or more on average, or chance would
	// shape the picture, unless that leaves fewer than leastBars.
	requestsPerBar = 8
	leastBars      = 24
)

// A trafficChart is one host's requests a second over time, stacked by outcome.
type trafficChart struct {
	Host, Capture, Caption string
	Bars                   int
	// Outcomes have their bars as an SVG path, in which a bar is 1 wide.
	Outcomes     []trafficOutcome
	Waits        []stretch
	Times, Rates []tick
}

type trafficOutcome struct {
	Name, Tone, Path string
	Requests         int
}

func outcomeCounts(b analyze.Bucket) [4]int {
	return [...]int{b.Succeeded, b.Throttled, b.Failed, b.Unanswered}
}

func newTrafficChart(t *analyze.Traffic) trafficChart {
	total := t.Total()
	bars, step := t.Buckets, t.Step
	for len(bars) >= 2*leastBars && total.Requests() < requestsPerBar*len(bars) {
		bars, step = inPairs(bars), 2*step
	}
	most := 1
	for _, bar := range bars {
		most = max(most, bar.Requests())
	}
	length, peak := step*time.Duration(len(bars)), float64(most)/step.Seconds()
	chart := trafficChart{
		Host: brief(t.Host), Capture: brief(inputName(t.Capture)), Bars: len(bars), Times: timeAxis(length),
		Caption: fmt.Sprintf("Requests a second, in steps of %s. The peak is %s.", roughly(step), threeFigures(peak)),
		Outcomes: []trafficOutcome{
			{Name: "succeeded", Tone: "served"}, {Name: "throttled", Tone: "throttled"}, {Name: "failed", Tone: "broken"}, {Name: "unanswered", Tone: "refused"},
		},
	}
	y := func(part float64) float64 { return pixels(trafficBottom - (trafficBottom-trafficTop)*part) }
	for _, rate := range roundSteps(peak, 4) {
		chart.Rates = append(chart.Rates, tick{Y: y(rate / peak), Label: shortNumber(rate)})
	}
	below := make([]int, len(bars))
	for kind, requests := range outcomeCounts(total) {
		var path strings.Builder
		for i, bar := range bars {
			if count := outcomeCounts(bar)[kind]; count > 0 {
				foot, top := y(float64(below[i])/float64(most)), y(float64(below[i]+count)/float64(most))
				// One refusal among thousands still gets a pixel.
				fmt.Fprintf(&path, "M%d %gV%gh.9V%gz", i, foot, min(top, pixels(foot-1)), foot)
				below[i] += count
			}
		}
		chart.Outcomes[kind].Requests, chart.Outcomes[kind].Path = requests, path.String()
	}
	for _, wait := range t.Waits {
		if from := wait.From.Sub(t.Start); from < length {
			chart.Waits = append(chart.Waits, stretch{share(from, length), share(wait.To.Sub(t.Start), length)})
		}
	}
	return chart
}

func inPairs(buckets []analyze.Bucket) []analyze.Bucket {
	pairs := make([]analyze.Bucket, (len(buckets)+1)/2)
	for i, bucket := range buckets {
		pairs[i/2].Add(bucket)
	}
	return pairs
}

// shortNumber keeps a label within the chart's margin.
func shortNumber(value float64) string {
	if value >= 1000 {
		return threeFigures(value/1000) + "k"
	}
	return threeFigures(value)
}
