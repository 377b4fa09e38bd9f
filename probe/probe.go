// Package probe runs a command once without faults and then under each
// scenario, and judges the runs by comparing them.
package probe

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"retrylint/analyze"
	"retrylint/probe/scorecard"
	"retrylint/probe/trial"
	"retrylint/proxy/fault"
)

const defaultTimeout, thoroughTimeout = time.Minute, 10 * time.Minute

// A Probe is a command and how to try it.
type Probe struct {
	Args []string
	// Before is run ahead of each run, and Drive beside it once it listens. Both
	// are shell commands, or "".
	Before, Drive string
	// Dir is where they all run; "" is our own directory.
	Dir string

	// Scenarios are those to run. None means all that apply to the command.
	Scenarios []fault.Scenario
	Faults    fault.Options
	// Aim says which requests may meet a fault. Nil means all.
	Aim func(fault.Request) bool
	// Setup is the control's, without its Analyzer and its proxy's Plan.
	Setup trial.Setup
	// FakeWrites makes up a success for a write that the control did not forward.
	FakeWrites bool

	Rules    []*analyze.Rule
	Settings analyze.Settings
	// Sift returns the findings that count, given ignores and the baseline.
	Sift func(...analyze.Finding) []analyze.Finding
	// FailOn is the least level that fails a scenario. Its zero value is never.
	FailOn analyze.Level

	// Thorough sits out every wait.
	Thorough bool
	// Timeout limits each run; 0 is the default.
	Timeout time.Duration
	// Jobs is how many scenarios run at once; 0 is one.
	Jobs    int
	Signals <-chan os.Signal

	// Progress gets a line for each scenario, and with Verbose the command's output.
	Progress io.Writer
	Verbose  bool
}

// An inquiry is a Probe under way.
type inquiry struct {
	*Probe
	control  *control
	progress *lockedWriter
	// interrupted is closed by a signal, so that every run hears of it.
	interrupted chan os.Signal
	// worksAgain says whether the command also works on the control's answers.
	worksAgain func() (bool, error)

	mu sync.Mutex
	// longestPause is the longest that the client has taken to come back.
	longestPause time.Duration
	// halt is why no further run is started, if there is a reason.
	halt *halt
	// clashed says that runs side by side spoilt each other.
	clashed bool
}

// A halt is what makes the rest of a probe pointless or unsafe.
type halt struct {
	reason string
	advice []string
	output *lastOutput
}

// Run runs the control and then the scenarios.
func (p *Probe) Run() (*Result, error) {
	q := &inquiry{Probe: p, progress: &lockedWriter{w: p.Progress}, interrupted: make(chan os.Signal)}
	q.worksAgain = sync.OnceValues(q.repeatControl)
	done := make(chan struct{})
	defer close(done)
	go func() {
		select {
		case <-p.Signals:
			close(q.interrupted)
		case <-done:
		}
	}()
	defer fmt.Fprintln(q.progress)

	if err := q.runControl(); err != nil {
		return nil, err
	}
	rows := q.rows()
	if err := q.tryAll(rows); err != nil {
		return nil, err
	}
	return q.result(rows), nil
}

// rows lists the scenarios that the scorecard is to have.
func (q *inquiry) rows() []*row {
	var rows []*row
	for _, scenario := range q.Scenarios {
		rows = append(rows, &row{scenario: scenario})
	}
	if rows != nil {
		return rows
	}
	for _, scenario := range fault.Scenarios() {
		if q.control.suits(scenario) {
			rows = append(rows, &row{scenario: scenario})
		}
	}
	return rows
}

func (q *inquiry) timeout() time.Duration {
	if q.Thorough {
		return cmp.Or(q.Timeout, thoroughTimeout)
	}
	if q.control != nil && q.control.finite() {
		// A slow command still needs its minute for the faults.
		return cmp.Or(q.Timeout, defaultTimeout+q.control.lasted)
	}
	return cmp.Or(q.Timeout, defaultTimeout)
}

func (q *inquiry) announce(name string, result string, behaviour string) {
	fmt.Fprintf(q.progress, "%-17s %-9s %s\n", name, result, behaviour)
}

func (q *inquiry) stop(h *halt) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.halt = cmp.Or(q.halt, h)
}

func (q *inquiry) halted() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.halt != nil
}

// fails reports whether any of the findings fails a scenario.
func (q *inquiry) fails(findings ...analyze.Finding) bool {
	return scorecard.ResultOf(analyze.Grounds{Findings: q.Sift(findings...), FailOn: q.FailOn}.Status()) == scorecard.Fail
}
