package backoff

import (
	"testing"
	"time"
)

func milliseconds(waits ...time.Duration) (schedule Schedule) {
	for _, wait := range waits {
		schedule = append(schedule, wait*time.Millisecond)
	}
	return schedule
}

func TestDescriptions(t *testing.T) {
	for want, schedule := range map[string]Schedule{
		"no wait":                                    milliseconds(2, 1, 4),
		"waits about 2 s":                            milliseconds(2040),
		"fixed wait of 1 s":                          milliseconds(1003, 1002, 1009, 1001),
		"doubling from 0.5 s with no jitter":         milliseconds(503, 1004, 2002, 4005),
		"doubling from 1 s with no jitter":           milliseconds(1, 1002, 2003, 4001, 5002, 5003),
		"growing as squares from 1 s with no jitter": milliseconds(1010, 4012, 9011),
		"exponential from 1 s with jitter":           milliseconds(810, 1370, 3620, 5200),
		"waits about 1.5 s with jitter":              milliseconds(1300, 1100, 1800, 1200, 1500, 1700),
	} {
		if got := (&Sample{Schedules: []Schedule{schedule}}).String(); got != want {
			t.Errorf("%v: %q, want %q", schedule, got, want)
		}
	}
}

func TestASlowMomentDoesNotHideAFixedWait(t *testing.T) {
	if waits := milliseconds(500, 502, 900, 501, 503); waits.Flat() || !waits.MostlyFlat() {
		t.Error("one slow wait among fixed ones")
	}
	if milliseconds(500, 502, 501, 503, 900).MostlyFlat() {
		t.Error("a wait that grows at the end is no slow moment")
	}
}
