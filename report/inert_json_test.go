package report

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestInertJSONEscapesWhereverWritesAreCut(t *testing.T) {
	given := strings.Repeat("\"é\u009b\u202e\U000e0001##[a]\\n\"\n", 1000)
	want := strings.Repeat(`"é\u009b\u202e\udb40\udc01\u0023\u0023[a]\n"`+"\n", 1000)
	for _, source := range []io.Reader{strings.NewReader(given), iotest.OneByteReader(strings.NewReader(given))} {
		var got strings.Builder
		if _, err := io.Copy(InertJSON(&got), source); err != nil || got.String() != want {
			t.Errorf("got %.80q, %v", &got, err)
		}
	}
}
