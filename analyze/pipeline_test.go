package analyze

import (
	"fmt"
	"reflect"
	"testing"

	"retrylint/provider"
	"retrylint/timeline"
)

func TestAPipelineGivesTheResultOfItsAnalyzerAlone(t *testing.T) {
	const calls = 4 * batchAttempts
	play := func(sink timeline.Sink) {
		for i := range calls {
			at, target := float64(3*i), fmt.Sprint("/items/", i)
			sink.Exchange(exchangeAt(at, target, 429, "retry-after", "1"))
			if i == calls/2 {
				sink.Note(timeline.Note{Kind: timeline.OverLimit, Detail: "a note amid a batch"})
			}
			sink.Exchange(exchangeAt(at+1.5, target, 200))
		}
	}
	direct := New([]*Rule{retried("retried")}, provider.NewSet(), Settings{})
	play(direct)
	piped := New([]*Rule{retried("retried")}, provider.NewSet(), Settings{})
	pipeline := NewPipeline(piped)
	play(pipeline)
	pipeline.Release()

	want, got := direct.Finish(), piped.Finish()
	if len(want.Findings) != calls || len(want.Coverage) != 1 {
		t.Fatalf("the traffic gave %d findings and %d notes", len(want.Findings), len(want.Coverage))
	}
	if !reflect.DeepEqual(got.Findings, want.Findings) || !reflect.DeepEqual(got.Coverage, want.Coverage) || got.Summary != want.Summary {
		t.Errorf("got %d findings and %+v, want %d and %+v", len(got.Findings), got.Summary, len(want.Findings), want.Summary)
	}
}
