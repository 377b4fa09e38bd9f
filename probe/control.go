package probe

import (
	"fmt"
	"slices"
	"time"

	"retrylint/analyze/backoff"
	"retrylint/probe/scorecard"
	"retrylint/probe/trial"
	"retrylint/proxy/fault"
	"retrylint/proxy/replay"
)

// A control is the run in which nothing goes wrong.
type control struct {
	*run
	ending    scorecard.Ending
	recording *replay.Recording
	// targets are where faults are aimed, in the order of the run.
	targets, leftOut []*target

	byKey      map[uint64][]*request
	byEndpoint map[string][]*request
	// silence is the longest that the command went without a request.
	silence time.Duration
}

func noFaults(fault.Request) fault.Decision { return fault.Decision{} }

func (q *inquiry) runControl() error {
	c := &control{recording: q.Setup.Proxy.Record, byKey: map[uint64][]*request{}, byEndpoint: map[string][]*request{}}
	if c.recording == nil && !q.Setup.Proxy.Offline {
		c.recording = replay.New(q.Setup.Proxy.Dialects, q.Settings.Options)
	}
	setup := q.Setup
	setup.Proxy.Plan, setup.Proxy.Record = fault.PlanFunc(noFaults), c.recording
	c.run = q.newRun(nil, nil)
	if err := q.execute(c.run, setup); err != nil {
		return err
	}
	c.study()
	c.chooseTargets(q.Aim)
	q.control = c
	q.announce("control", string(c.ending), c.behaviour())

	// A client that escapes the proxy reaches its real API, so it is not run again.
	if reason, advice := c.outcome.Blind(); reason != "" {
		if c.ending == scorecard.Failed && len(c.requests) == 0 {
			advice = append([]string{"The command " + c.behaviour() + "."}, advice...)
		}
		q.stop(&halt{reason, advice, c.output})
	}
	return nil
}

// repeatControl runs the command on the control's answers, without faults. A
// command that fails then cannot be blamed for failing after a throttle.
func (q *inquiry) repeatControl() (works bool, err error) {
	r := q.newRun(nil, nil)
	if err := q.execute(r, q.replaySetup(nil)); err != nil {
		return false, err
	}
	if r.failure() != "" {
		q.stop(&halt{
			"The command works in the control, but fails (" + r.failure() + ") when it is run again on the same answers without faults.",
			[]string{keepsStateAdvice}, r.output,
		})
	}
	return r.failure() == "", nil
}

const keepsStateAdvice = "It seems to keep state, such as a cache or an output file, from one run to the next. Reset that with --before CMD."

func (c *control) study() {
	switch {
	case c.wasHeld():
		c.ending = scorecard.Held
	case c.outcome.Failure != "":
		c.ending = scorecard.Failed
	case c.ended():
		c.ending = scorecard.Succeeded
	default:
		c.ending = scorecard.Stopped
	}
	latest := c.started
	for _, r := range c.requests {
		c.byKey[r.Request] = append(c.byKey[r.Request], r)
		c.byEndpoint[r.spot.endpoint] = append(c.byEndpoint[r.spot.endpoint], r)
		c.silence, latest = max(c.silence, r.Sent.Time().Sub(latest)), r.Sent.Time()
	}
	if c.finite() {
		c.silence = max(c.silence, c.outcome.Ended.Sub(latest))
	}
}

// finite reports whether the command comes to an end without being told to.
func (c *control) finite() bool { return c.ending != scorecard.Stopped }

func (c *control) behaviour() string {
	made := "made " + counted(len(c.requests), "request")
	switch {
	case c.outcome.Stop == trial.Interrupted:
		return "interrupted"
	case c.ending == scorecard.Held:
		return made + ", and was stopped at one that was held"
	case c.ending == scorecard.Failed:
		return fmt.Sprintf("%s, and failed (%s)", made, c.outcome.Failure)
	case c.ending == scorecard.Stopped:
		return fmt.Sprintf("%s, and was still running after %s", made, seconds(c.lasted))
	case c.outcome.Stop == trial.Driven:
		return made + ", and its driver exited 0"
	}
	return made + ", and exited 0"
}

// suits reports whether a scenario belongs on a scorecard that nobody chose.
func (c *control) suits(scenario fault.Scenario) bool {
	switch scenario.Name {
	case fault.None, fault.Redirect:
		return false
	case fault.Unauthorized:
		return c.signsIn
	case fault.Quota, fault.Batch, fault.HangUp:
		targets, _ := c.targetsOf(scenario, false)
		return len(targets) > 0
	}
	return true
}

// sent reports whether the control has the same request.
func (c *control) sent(r *request) bool { return len(c.byKey[r.Request]) > 0 }

// sentOnce reports whether the control made the call once, and went on to its end.
func (c *control) sentOnce(made *call) bool {
	return c.finite() && c.ending != scorecard.Failed && len(c.byKey[made.first().Request]) == 1 && !made.overlaps
}

// succeeded reports whether the request worked in the control. One that differs
// from run to run is taken for those at its endpoint.
func (c *control) succeeded(r *request) bool {
	if same := c.byKey[r.Request]; same != nil {
		return slices.ContainsFunc(same, (*request).done)
	}
	like := c.byEndpoint[r.spot.endpoint]
	return like != nil && !slices.ContainsFunc(like, func(other *request) bool { return !other.done() })
}

// pace is the usual time from an answer to the next of these requests, or 0 if
// there are too few to have one.
func pace(requests []*request) time.Duration {
	var gaps backoff.Schedule
	for i := 1; i < len(requests); i++ {
		gaps = append(gaps, max(requests[i].Sent.Sub(requests[i-1].Answered), 0))
	}
	if gaps == nil {
		return 0
	}
	return gaps.Median()
}

// leastPace tells a poll or an exporter from a loop that goes as fast as it can.
const leastPace = 80 * time.Millisecond

// keeps reports whether a wait is a pace, but for noise and a refusal's latency.
func keeps(wait, pace time.Duration) bool {
	return pace >= leastPace && (wait-pace).Abs() <= pace/5+leastPace
}

// pollPace is the pace at which the control repeated the request, or 0.
func (c *control) pollPace(r *request) time.Duration {
	same := c.byKey[r.Request]
	if pace := pace(same); len(same) > 2 && pace >= leastPace {
		return pace
	}
	return 0
}
