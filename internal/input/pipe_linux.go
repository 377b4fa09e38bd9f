package input

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// widen lets the writer run further ahead, so that tcpdump drops fewer
// packets and both sides switch less often. A refusal costs only speed.
func widen(source io.Reader) {
	if file, isFile := source.(*os.File); isFile {
		_, _ = unix.FcntlInt(file.Fd(), unix.F_SETPIPE_SZ, 1<<20)
	}
}
