package analyze

import (
	"cmp"
	"slices"
	"time"

	"retrylint/analyze/attempt"
	"retrylint/provider"
	"retrylint/timeline"
)

const (
	// A series starts at firstStep, which doubles whenever it would pass maxBuckets.
	firstStep  = time.Second / 16
	maxBuckets = 160
	// maxFollowedHosts get a series from their first request, and as many again
	// from their first failure.
	maxFollowedHosts = 256
	// busyRequests is how many requests it takes to make a picture.
	busyRequests = 20
	maxPictures  = 12
)

// A Traffic is the requests to one host over time.
type Traffic struct {
	Host string
	// Capture names the input, where there were several.
	Capture string
	// Start is when the first bucket begins, and Step how long each lasts.
	Start   timeline.Instant
	Step    time.Duration
	Buckets []Bucket
	// Waits are the stretches in which a stated wait was in force, in order.
	// Those less than a quarter of a step apart are joined.
	Waits []Span
}

// A Bucket counts the requests sent in one step, by their outcome.
type Bucket struct{ Succeeded, Throttled, Failed, Unanswered int }

// A Span is a stretch of time.
type Span struct{ From, To timeline.Instant }

// Add counts the requests of another bucket too.
func (b *Bucket) Add(other Bucket) {
	*b = Bucket{b.Succeeded + other.Succeeded, b.Throttled + other.Throttled, b.Failed + other.Failed, b.Unanswered + other.Unanswered}
}

// Requests counts them all.
func (b Bucket) Requests() int { return b.Succeeded + b.Throttled + b.Failed + b.Unanswered }

// Total adds up the buckets.
func (t *Traffic) Total() (total Bucket) {
	for _, bucket := range t.Buckets {
		total.Add(bucket)
	}
	return total
}

func (t *Traffic) observe(a *attempt.Attempt) {
	switch bucket := t.bucketAt(a.Sent); {
	case holdsThrottle(a):
		bucket.Throttled++
	case a.Failed():
		bucket.Failed++
	case a.Outcome == timeline.Answered:
		bucket.Succeeded++
	default:
		bucket.Unanswered++
	}
	if a.StatesWait() && a.Signal.Kind != provider.Redirect {
		t.addWait(Span{a.Answered, a.Deadline()})
	}
}

func (t *Traffic) bucketAt(at timeline.Instant) *Bucket {
	if i := int(at.Sub(t.Start) / t.Step); at >= t.Start && i < len(t.Buckets) {
		return &t.Buckets[i]
	}
	from, to, step := min(at, t.Start), max(at, t.Start.Add(t.Step*time.Duration(len(t.Buckets)-1))), t.Step
	for to.Sub(from)/step >= maxBuckets-1 {
		step *= 2
	}
	if step != t.Step || at < t.Start {
		t.regroup(from, step)
	}
	i := int(at.Sub(t.Start) / t.Step)
	t.reach(i)
	return &t.Buckets[i]
}

// regroup moves the start back to cover an instant, and widens the step.
func (t *Traffic) regroup(from timeline.Instant, step time.Duration) {
	old := *t
	t.Start, t.Step, t.Buckets, t.Waits = old.Start.Add(-(old.Start.Sub(from)+step-1)/step*step), step, nil, nil
	for i, bucket := range old.Buckets {
		to := int(old.Start.Add(old.Step*time.Duration(i)).Sub(t.Start) / step)
		t.reach(to)
		t.Buckets[to].Add(bucket)
	}
	for _, wait := range old.Waits {
		t.addWait(wait)
	}
}

func (t *Traffic) reach(index int) {
	t.Buckets = append(t.Buckets, make([]Bucket, max(index+1-len(t.Buckets), 0))...)
}

// addWait takes waits in about the order of their start.
func (t *Traffic) addWait(wait Span) {
	for n := len(t.Waits); n > 0 && (wait.From <= t.Waits[n-1].To.Add(t.Step/4) || n == 4*maxBuckets); n-- {
		last := t.Waits[n-1]
		wait, t.Waits = Span{min(wait.From, last.From), max(wait.To, last.To)}, t.Waits[:n-1]
	}
	t.Waits = append(t.Waits, wait)
}

// traffic follows the hosts of one capture.
type traffic struct {
	byHost map[uint64]*Traffic
	// latest saves the look-up while requests go to one host.
	latestHost *attempt.Host
	latest     *Traffic
}

func (t *traffic) observe(a *attempt.Attempt) {
	if a.Host != t.latestHost {
		series := t.byHost[a.Host.Digest]
		if series == nil {
			if hosts := len(t.byHost); hosts == 2*maxFollowedHosts || hosts >= maxFollowedHosts && !a.Failed() {
				return
			}
			series = &Traffic{Host: a.Host.Name, Start: a.Sent, Step: firstStep, Buckets: make([]Bucket, 1)}
			t.byHost[a.Host.Digest] = series
		}
		t.latestHost, t.latest = a.Host, series
	}
	t.latest.observe(a)
}

func (t *traffic) finish() (busy []Traffic) {
	for _, series := range t.byHost {
		if series.Total().Requests() >= busyRequests {
			busy = append(busy, *series)
		}
	}
	return mostTroubled(busy)
}

// mostTroubled keeps one series for each of the hosts that refused the most.
func mostTroubled(all []Traffic) []Traffic {
	slices.SortStableFunc(all, func(a, b Traffic) int {
		x, y := a.Total(), b.Total()
		return cmp.Or(cmp.Compare(y.Throttled+y.Failed, x.Throttled+x.Failed), cmp.Compare(y.Requests(), x.Requests()), cmp.Compare(a.Host, b.Host))
	})
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(series Traffic) bool {
		surplus := seen[series.Host] || len(seen) >= maxPictures
		seen[series.Host] = true
		return surplus
	})
}
