package sdk

import (
	"testing"
	"time"
)

func TestRecognise(t *testing.T) {
	for agent, want := range map[string]string{
		"OpenAI/Python 2.29.0":                       "openai-python 2.29.0",
		"AsyncOpenAI/Python 1.5.0":                   "openai-python 1.5.0",
		"octokit-core.js/7.0.5 Node.js/20":           "octokit 7.0.5",
		"Boto3/1.40.1 md/Botocore#1.40.1 urllib3/2":  "botocore 1.40.1",
		"node graph-js/3.0.7 (featureUsage=7)":       "graph-js 3.0.7",
		"curl/8.5.0\x1b[31m":                         "curl 8.5.0",
		"Mozilla/5.0 (X11; Linux x86_64) Chrome/141": "",
	} {
		got := Recognise(agent)
		if got.String() != want {
			t.Errorf("%q: got %q, want %q", agent, got, want)
		}
		if saved := Named(got.String(), got.Browser); *saved != *got {
			t.Errorf("%q comes back from a saved HAR as %q", agent, saved)
		}
	}
}

func TestOnlyOldVersionsDiscardLongHints(t *testing.T) {
	for version, want := range map[string]bool{"1.99.0": true, "2.9.0": true, "2.29.0": true, "2.52.0": false, "3.0.0": false} {
		client := Recognise("OpenAI/Python " + version)
		if client.Discards(90*time.Second) != want || client.Discards(time.Minute) {
			t.Errorf("%s: want %t, and only above a minute", version, want)
		}
	}
}

func TestMarkers(t *testing.T) {
	for _, c := range []struct {
		name, value string
		want        Markers
	}{
		{"x-stainless-retry-count", "0", Markers{Counted: true}},
		{"retry-attempt", "2", Markers{Retries: 2, Counted: true}},
		{"retry-attempt", "-1", Markers{}},
		{"amz-sdk-request", "ttl=20260101T000000Z; attempt=3; max=5", Markers{Retries: 2, Counted: true}},
		{"x-goog-api-client", "gl-python/3.11 gccl-invocation-id/abc gccl-attempt-count/1", Markers{CallID: "abc", Counted: true}},
		{"idempotency-key", "k1", Markers{IdempotencyKey: "k1"}},
	} {
		var got Markers
		if got.Read(c.name, c.value); got != c.want {
			t.Errorf("%s: %s: got %+v, want %+v", c.name, c.value, got, c.want)
		}
	}
}
