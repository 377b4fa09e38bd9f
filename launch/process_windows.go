package launch

import (
	"os"
	"os/exec"
	"syscall"
)

// Signals are those that would end retrylint, and that it catches in order to
// clean up.
var Signals = []os.Signal{os.Interrupt, syscall.SIGTERM}

// inForeground is always true, since a console has no job control.
func inForeground() bool { return true }

// isolate keeps the console's Ctrl-C from the command.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// Signal stops the command, unless the console has sent it the same Ctrl-C.
// Windows cannot pass a signal on.
func (p *Process) Signal(received os.Signal) {
	if !p.sharesTerminal || received != os.Interrupt {
		p.Stop()
	}
}

// askToEnd does nothing, since Windows has no way to ask.
func (*Process) askToEnd() {}
