package trial

import (
	"runtime"
	"time"

	"retrylint/launch"
)

// Shell returns the arguments that run a line of the system's shell.
func Shell(line string) []string {
	if runtime.GOOS == "windows" {
		return []string{"cmd", "/C", line}
	}
	return []string{"sh", "-c", line}
}

// Prepare runs a command outside the proxy, and says how it failed, or "".
func Prepare(command launch.Command, supervision Supervision) (failure string, err error) {
	process, err := launch.Start(command)
	if err != nil {
		return "", err
	}
	defer process.Stop()
	select {
	case <-process.Exited():
		return process.Failure(), nil
	case <-supervision.Signals:
		return "interrupted", nil
	case <-time.After(supervision.Timeout):
		return "timed out", nil
	}
}

// A driver gives a server its work, from outside the proxy.
type driver struct {
	// command is nil if there is no driver.
	command *launch.Command
	process *launch.Process
	// endedAt is when it was seen to have ended.
	endedAt time.Time
}

// step starts the driver once the server listens, and notes its end.
func (d *driver) step(server *launch.Process, now time.Time) (err error) {
	switch {
	case d.command == nil || !d.endedAt.IsZero():
	case d.process == nil:
		if len(server.Listening()) > 0 {
			d.process, err = launch.Start(*d.command)
		}
	default:
		select {
		case <-d.process.Exited():
			d.endedAt = now
		default:
		}
	}
	return err
}

// lastWords is how long a driver may take to notice that its server has ended.
const lastWords = 2 * time.Second

// failure says how the pair failed, given why the server ended, or is "".
func (d *driver) failure(server *launch.Process, stop StopReason) string {
	switch {
	case stop == NotStopped && (d.command == nil || server.Failure() != ""):
		return server.Failure()
	case d.command == nil, stop != NotStopped && stop != Driven && (stop != TimedOut || d.process != nil):
		return ""
	case d.process == nil:
		return "it never listened on a port, so --drive was not run"
	}
	select {
	case <-d.process.Exited():
	case <-time.After(lastWords):
		return "it exited while --drive was still running"
	}
	if failure := d.process.Failure(); failure != "" {
		return "--drive ended with " + failure
	}
	return ""
}

func (d *driver) stop() {
	if d.process != nil {
		d.process.Stop()
	}
}
