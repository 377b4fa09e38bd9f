package trial

import (
	"os"
	"time"

	"retrylint/analyze"
	"retrylint/launch"
)

// A StopReason says why a command was ended.
type StopReason uint8

const (
	// NotStopped is a command that ended by itself.
	NotStopped StopReason = iota
	// Quiet is a command that had long been sending nothing of interest.
	Quiet
	// Settled is a busy command that could no longer change its verdict.
	Settled
	// TimedOut is a command that passed its time limit.
	TimedOut
	// Interrupted is a command that was ended because we were.
	Interrupted
)

// A Moment is what is known while a command runs.
type Moment struct {
	Now     time.Time
	History History
	// Findings are those that have become clear since the last moment.
	Findings []analyze.Finding
}

// Supervision says when to end a command.
type Supervision struct {
	// StopPolicy is asked ten times a second. It may be nil.
	StopPolicy func(Moment) StopReason
	// Timeout is the command's time limit; 0 is none.
	Timeout time.Duration
	// Signals are passed on to a command that has an input, and stop any other.
	Signals <-chan os.Signal
}

// Run runs a command in a session of its own.
func Run(setup Setup, command launch.Command, supervision Supervision) (*Outcome, error) {
	session, err := Open(setup)
	if err != nil {
		return nil, err
	}
	command.Env, command.Interceptor = session.targetVariables(), session.interceptor
	process, err := launch.Start(command)
	if err != nil {
		session.Close()
		return nil, err
	}
	stop := session.supervise(process, supervision, command.Stdin != nil)
	ended := time.Now()
	if stop != NotStopped {
		session.server.ExpectHangUps()
	}
	process.Stop()

	outcome := session.Close()
	outcome.Args, outcome.Stop, outcome.Ended = command.Args, stop, ended
	if stop == NotStopped {
		outcome.Failure = process.Failure()
	}
	return outcome, nil
}

// supervise returns when the process has ended or should be stopped.
func (s *Session) supervise(process *launch.Process, supervision Supervision, attended bool) StopReason {
	start := time.Now()
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		select {
		case <-process.Exited():
			return NotStopped
		case signal := <-supervision.Signals:
			if !attended {
				return Interrupted
			}
			process.Signal(signal)
		case now := <-ticker.C:
			if supervision.Timeout > 0 && now.Sub(start) > supervision.Timeout {
				return TimedOut
			}
			if supervision.StopPolicy == nil {
				continue
			}
			if reason := supervision.StopPolicy(Moment{now, s.recordingPlan.snapshot(), s.newFindings()}); reason != NotStopped {
				return reason
			}
		}
	}
}

// QuietSpell is how long a client must hold off before it counts as obeying a
// long hint. SDKs that discard such a hint are back within 3 s.
const QuietSpell = 5 * time.Second

// WhenQuiet is the stopPolicy that does not sit out a long hint.
func WhenQuiet(m Moment) StopReason {
	if h := m.History; h.Refusals > 0 && !h.Recovered() && m.Now.Sub(h.LastSetback) > QuietSpell {
		return Quiet
	}
	return NotStopped
}
