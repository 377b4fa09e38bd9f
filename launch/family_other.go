//go:build unix && !linux

package launch

import (
	"errors"
	"os/exec"
)

func startFamily(cmd *exec.Cmd, interceptor *Interceptor) (int, family, error) {
	return startMarkedFamily(cmd, interceptor, errors.New("it needs Linux"))
}
