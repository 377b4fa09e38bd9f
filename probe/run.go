package probe

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"retrylint/analyze"
	"retrylint/analyze/attempt"
	"retrylint/launch"
	"retrylint/probe/trial"
	"retrylint/proxy"
	"retrylint/proxy/fault"
)

// A run is the command from its start to its end, once.
type run struct {
	*traffic
	// scenario is nil for a run without faults.
	scenario *fault.Scenario
	targets  []*target
	// firstCallOnly ends it once the first call is over.
	firstCallOnly bool

	analyzer *analyze.Analyzer
	output   *lastOutput
	started  time.Time
	lasted   time.Duration
	outcome  *trial.Outcome
	// culprit is the call that the command's failure is put down to, if any.
	culprit *call
}

func (q *inquiry) newRun(scenario *fault.Scenario, targets []*target) *run {
	dialects := q.Setup.Proxy.Dialects
	return &run{
		traffic:  &traffic{describer: attempt.NewDescriber(dialects, q.Settings.Options), control: q.control, samples: map[spot]fault.Request{}},
		scenario: scenario, targets: targets, analyzer: analyze.New(q.Rules, dialects, q.Settings), output: &lastOutput{},
	}
}

// replaySetup serves a run from the control's answers, and forwards no write.
func (q *inquiry) replaySetup(plan fault.Plan) trial.Setup {
	setup := q.Setup
	options := &setup.Proxy
	options.Plan, options.Record, options.Writes = plan, nil, proxy.HoldWrites
	if q.FakeWrites {
		options.Writes = proxy.FakeWrites
	}
	if !options.Offline {
		options.Replay = q.control.recording
	}
	return setup
}

// attack runs the command with a scenario's faults at the run's targets.
func (q *inquiry) attack(r *run) error {
	return q.execute(r, q.replaySetup(q.plan(*r.scenario, r.targets)))
}

func (q *inquiry) execute(r *run, setup trial.Setup) (err error) {
	var output io.Writer = r.output
	if q.Verbose {
		output = io.MultiWriter(r.output, q.progress)
	}
	command := func(args []string) launch.Command {
		return launch.Command{Args: args, Dir: q.Dir, Stdout: output, Stderr: output}
	}
	supervision := trial.Supervision{Timeout: q.timeout(), Signals: q.interrupted, StopPolicy: (&watch{inquiry: q, run: r}).decide}
	if q.Before != "" {
		if failure, err := trial.Prepare(command(trial.Shell(q.Before)), supervision); err != nil || failure != "" {
			return &BeforeError{cmp.Or(err, errors.New(failure)), r.output.String()}
		}
	}
	if q.Drive != "" {
		supervision.Driver = new(command(trial.Shell(q.Drive)))
	}
	setup.Analyzer, setup.Proxy.Observe, setup.Proxy.TokenLife = r.analyzer, r.observe, supervision.Timeout
	r.started = time.Now()
	if r.outcome, err = trial.Run(setup, command(q.Args), supervision); err != nil {
		return err
	}
	r.lasted = r.outcome.Ended.Sub(r.started)
	if r.outcome.Stop == trial.Interrupted {
		q.stop(&halt{reason: "The probe was interrupted."})
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.longestPause = max(q.longestPause, r.longestPause())
	return nil
}

// A BeforeError is a failure of the command that prepares a run.
type BeforeError struct {
	cause error
	// Output is the end of what it printed, secrets and all.
	Output string
}

func (e *BeforeError) Error() string { return fmt.Sprintf("the --before command failed: %v", e.cause) }

// longestPause leaves out the waits that a long hint asked for.
func (r *run) longestPause() (longest time.Duration) {
	for _, c := range r.calls {
		if c.brief() && !c.guessed {
			longest = max(longest, c.longestWait())
		}
	}
	return longest
}

func (r *run) name() string {
	if r.scenario == nil {
		return "control"
	}
	return r.scenario.Name
}

func (r *run) wasHeld() bool { return len(r.outcome.Account.Held) > 0 }

// ended reports whether the run has an outcome: the command or its driver exited
// by itself, and not for want of an answer that was held.
func (r *run) ended() bool {
	return !r.wasHeld() && (r.outcome.Stop == trial.NotStopped || r.outcome.Stop == trial.Driven)
}

// failure says how the command failed by itself, or is "".
func (r *run) failure() string {
	if !r.ended() {
		return ""
	}
	return r.outcome.Failure
}

// callsAt returns the calls that met the fault at one of the run's targets.
func (r *run) callsAt(t *target) []*call {
	var calls []*call
	for _, c := range r.calls {
		if r.scenario.Name == fault.RateLimit || r.control.aimedAt(r.targets, c.first().spot) == t {
			calls = append(calls, c)
		}
	}
	return calls
}

// rideable reports whether the call met a throttle that a client should ride out.
func (r *run) rideable(c *call) bool { return r.scenario.Course == fault.Passing && c.brief() }
