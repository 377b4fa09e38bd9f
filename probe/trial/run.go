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
	// Held is a command that was waiting for an answer which would not come.
	Held
	// Driven is a server whose driver had finished.
	Driven
	// TimedOut is a command that passed its time limit.
	TimedOut
	// Interrupted is a command that was ended because we were.
	Interrupted
)

// A Moment is what is known while a command runs.
type Moment struct {
	Now     time.Time
	History History
	// HeldAt is when a request was first held, and DrivenAt when the driver ended.
	// Each is zero until then.
	HeldAt, DrivenAt time.Time
	// NewFindings returns those that have become clear since it was last called.
	NewFindings func() []analyze.Finding
}

// Supervision says when to end a command.
type Supervision struct {
	// StopPolicy is asked ten times a second.
	StopPolicy func(Moment) StopReason
	// Timeout is the command's time limit; 0 is none.
	Timeout time.Duration
	// Signals are passed on to a command that has an input, and stop any other.
	Signals <-chan os.Signal
	// Driver, if set, runs outside the proxy once the command listens. Its exit
	// status is the outcome.
	Driver *launch.Command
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
	driver := &driver{command: supervision.Driver}
	stop, err := session.supervise(process, driver, supervision, command.Stdin != nil)
	ended, failure := time.Now(), driver.failure(process, stop)
	driver.stop()
	if stop != NotStopped {
		session.server.ExpectHangUps()
	}
	process.Stop()

	outcome := session.Close()
	outcome.Args, outcome.Stop, outcome.Ended, outcome.Failure = command.Args, stop, ended, failure
	return outcome, err
}

// supervise returns when the process has ended or should be stopped.
func (s *Session) supervise(process *launch.Process, driver *driver, supervision Supervision, attended bool) (StopReason, error) {
	start := time.Now()
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		select {
		case <-process.Exited():
			return NotStopped, nil
		case signal := <-supervision.Signals:
			if !attended {
				return Interrupted, nil
			}
			process.Signal(signal)
		case now := <-ticker.C:
			if supervision.Timeout > 0 && now.Sub(start) > supervision.Timeout {
				return TimedOut, nil
			}
			if err := driver.step(process, now); err != nil {
				return Interrupted, err
			}
			if reason := supervision.StopPolicy(s.moment(now, driver)); reason != NotStopped {
				return reason, nil
			}
		}
	}
}

func (s *Session) moment(now time.Time, driver *driver) Moment {
	return Moment{Now: now, History: s.historian.snapshot(), HeldAt: s.server.HeldAt(), DrivenAt: driver.endedAt, NewFindings: s.newFindings}
}

// QuietSpell is the least time for which a client that holds off is watched.
// Many that cut a hint short are back after 5 to 10 s.
const QuietSpell = 12 * time.Second

// WhenHeld is the stop policy that ends a command which waits for a held request.
func WhenHeld(m Moment) StopReason {
	if m.HeldAt.IsZero() {
		return NotStopped
	}
	return Held
}

// WhenQuiet is WhenHeld, and also does not sit out a long hint.
func WhenQuiet(m Moment) StopReason {
	if at := m.History.RefusedAt; !at.IsZero() && m.Now.Sub(at) > QuietSpell {
		return Quiet
	}
	return WhenHeld(m)
}
