package timeline_test

import (
	"slices"
	"testing"

	"retrylint/timeline"
)

func TestHeaderIsNormalised(t *testing.T) {
	header := timeline.NewHeader("Retry-After", " 2\r", ":status", "429", "bad name", "x", "Vary", "a, b", "Empty", "", "retry-after", "3")
	var got []string
	for name, value := range header.All() {
		got = append(got, name+"="+value)
	}
	if want := []string{"retry-after=2", "vary=a, b", "empty=", "retry-after=3"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if header.Get("retry-after") != "2" || !header.Has("empty") || header.Has("retry") {
		t.Error("lookups disagree with the fields")
	}
}
