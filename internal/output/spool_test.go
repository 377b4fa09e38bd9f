package output

import (
	"bytes"
	"io"
	"math"
	"path/filepath"
	"strconv"
	"testing"
)

func TestASpoolGivesBackAllEvenWithoutADisk(t *testing.T) {
	for directory, onDisk := range map[string]bool{t.TempDir(): true, filepath.Join(t.TempDir(), "missing"): false} {
		t.Setenv("TMPDIR", directory)
		t.Setenv("TMP", directory)
		var spool Spool
		var want []byte
		for i := range 200_000 {
			spool.Append([]byte(strconv.Itoa(i)))
			want = strconv.AppendInt(want, int64(i), 10)
		}
		got, err := io.ReadAll(io.NewSectionReader(&spool, 0, math.MaxInt64))
		if err != nil || !bytes.Equal(got, want) || len(spool.tail) < spoolBuffer != onDisk {
			t.Errorf("on disk %v: read %d of %d bytes with %d in memory, %v", onDisk, len(got), len(want), len(spool.tail), err)
		}
		spool.Close()
	}
}
