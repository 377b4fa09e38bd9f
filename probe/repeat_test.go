package probe

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"retrylint/analyze/backoff"
)

func TestRepeatsTellBackoffFromABusyMachine(t *testing.T) {
	dice := new(rand.Rand)
	const trials = 1000
	for name, c := range map[string]struct {
		// wait gives the nth in milliseconds.
		wait     func(n int) float64
		backsOff bool
	}{
		"no sleep":                  {func(int) float64 { return 2 + 20*dice.ExpFloat64() }, false},
		"no sleep, and slow work":   {func(int) float64 { return 250 + 60*dice.ExpFloat64() }, false},
		"doubling from 10 ms":       {func(n int) float64 { return float64(int(10)<<n) + 10*dice.ExpFloat64() }, true},
		"full jitter from 50 ms":    {func(n int) float64 { return dice.Float64()*float64(int(50)<<n) + 20*dice.ExpFloat64() }, true},
		"full jitter, soon capped":  {func(n int) float64 { return dice.Float64() * float64(min(250<<n, 500)) }, true},
		"growth and then a plateau": {func(n int) float64 { return float64(min(200<<n, 300)) + 5*dice.ExpFloat64() }, true},
	} {
		var right, wrong int
		*dice = *rand.New(rand.NewPCG(1, 2))
		for range trials {
			var seen repeats
			for len(seen) < mostRuns && !seen.plain() {
				waits := make(backoff.Schedule, 4)
				for n := range waits {
					waits[n] = time.Duration(c.wait(n) * float64(time.Millisecond))
				}
				seen = append(seen, repeat{waits: waits})
			}
			if seen.flat() && !c.backsOff || seen.backsOff() && c.backsOff {
				right++
			} else if seen.flat() || seen.backsOff() {
				wrong++
			}
		}
		if right < trials*9/10 || wrong > trials/40 {
			t.Errorf("%s: %d right and %d wrong of %d", name, right, wrong, trials)
		}
	}
}

func TestAPauseThatNoiseExplainsIsNoPass(t *testing.T) {
	const pause = 80 * time.Millisecond
	for noise, want := range map[time.Duration]bool{time.Millisecond: true, pause: false} {
		seen := slices.Repeat(repeats{{backoff.Schedule{pause}, noise}}, usualRuns)
		if seen.flat() || seen.backsOff() != want {
			t.Errorf("with noise of %v: flat is %t, and backsOff %t", noise, seen.flat(), seen.backsOff())
		}
	}
}
