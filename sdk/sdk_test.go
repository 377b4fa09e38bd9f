package sdk

import (
	"os"
	"regexp"
	"testing"
	"time"
)

func TestRecognise(t *testing.T) {
	for agent, want := range map[string]string{
		"OpenAI/Python 2.29.0":                                       "openai-python 2.29.0",
		"AsyncOpenAI/Python 1.5.0":                                   "openai-python 1.5.0",
		"octokit-core.js/7.0.5 Node.js/20":                           "octokit 7.0.5",
		"Boto3/1.40.1 md/Botocore#1.40.1 urllib3/2":                  "botocore 1.40.1",
		"node graph-js/3.0.7 (featureUsage=7)":                       "graph-js 3.0.7",
		"AnthropicBedrockMantle/Python 0.121.0":                      "anthropic-python 0.121.0",
		"AnthropicVertex/JS 1.2.3":                                   "anthropic-typescript 1.2.3",
		"Stripe/v2 NodeBindings/23.4.0":                              "stripe-node 23.4.0",
		"octokit.js/0.0.0-development octokit-core.js/7.0.8":         "octokit.js",
		"kubectl/v1.31.0 (linux/amd64) kubernetes/7abc123":           "client-go",
		"ai-sdk/openai/3.0.1 ai/6.0.357 ai-sdk/provider-utils/4.0.1": "vercel-ai 6.0.357",
		"aws-cli/2.27.1 md/awscrt#0.25 ua/2.1":                       "aws-cli 2.27.1",
		"OpenAI/2.1.0 (.NET 8.0.0; Linux)":                           "openai-dotnet 2.1.0",
		"python-httpx2/2.13.1":                                       "httpx 2.13.1",
		"OTel OTLP Exporter Go/1.48.0 grpc-go/1.86.0":                "otel-go 1.48.0",
		"PycURL/7.45.3 libcurl/8.5.0":                                "",
		"GuzzleHttp/6.5.5 curl/7.68.0 PHP/7.4":                       "",
		"curl/8.5.0\x1b[31m":                                         "curl 8.5.0",
		"Mozilla/5.0 (X11; Linux x86_64) Chrome/141":                 "",
	} {
		got := Recognise(Clues{Agent: agent})
		if got.String() != want {
			t.Errorf("%q: got %q, want %q", agent, got, want)
		}
		if saved := Named(got.String(), got.Browser); *saved != *got {
			t.Errorf("%q comes back from a saved HAR as %q", agent, saved)
		}
	}
}

func TestOtherHeadersNameAClient(t *testing.T) {
	for clues, want := range map[Clues]string{
		{Agent: "my-app/1.0", Stainless: true}:          "stainless-sdk",
		{Agent: "python-httpx/0.28", Stainless: true}:   "stainless-sdk",
		{Agent: "Agents/Python 0.4.0", Stainless: true}: "openai-agents 0.4.0",
		{Agent: "(gzip)", Discovery: "2.193.0"}:         "google-api-python-client 2.193.0",
		{Agent: "node", SDKVersion: "graph-js/3.0.7"}:   "graph-js 3.0.7",
	} {
		if got := Recognise(clues).String(); got != want {
			t.Errorf("%+v: got %q, want %q", clues, got, want)
		}
	}
}

func TestOnlySomeVersionsDiscardLongHints(t *testing.T) {
	for agent, want := range map[string]bool{
		"OpenAI/Python 1.99.0": true, "OpenAI/Python 2.9.0": true, "OpenAI/Python 2.52.0": false, "OpenAI/Python 3.0.0": false,
		"OpenAI/JS 6.25.0": true, "OpenAI/JS 6.26.0": false, "OpenAI/JS 7.4.0": false, "OpenAI/JS 7.83.0": true,
	} {
		discards := func(hint time.Duration) bool {
			cause, _ := Recognise(Clues{Agent: agent}).Explain(EarlyRetry{Field: "retry-after", Hint: hint}, true)
			return cause != ""
		}
		if discards(90*time.Second) != want || discards(time.Minute) {
			t.Errorf("%s: want %t, and only above a minute", agent, want)
		}
	}
}

func TestEachLibraryHasItsSourceInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../docs/sdks.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, library := range catalog {
		row := regexp.MustCompile(`\| ` + regexp.QuoteMeta(library.Name) + ` \|.*\| ` + regexp.QuoteMeta(library.Source) + ` \|`)
		if library.Source == "" || !row.Match(manual) {
			t.Errorf("docs/sdks.md lacks %s, checked against %q", library.Name, library.Source)
		}
		for _, shortfall := range library.Shortfalls {
			if shortfall.fix == "" && library.Fixes.Off == "" {
				t.Errorf("%s %s, with no fix", library.Name, shortfall.does)
			}
		}
	}
}

func TestMarkers(t *testing.T) {
	for _, c := range []struct {
		name, value string
		want        Markers
	}{
		{"x-stainless-retry-count", "0", Markers{Counted: true, Client: Clues{Stainless: true}}},
		{"retry-attempt", "2", Markers{Retries: 2, Counted: true}},
		{"retry-attempt", "-1", Markers{}},
		{"amz-sdk-request", "ttl=20260101T000000Z; attempt=3; max=5", Markers{Retries: 2, Counted: true}},
		{"x-goog-api-client", "gl-python/3.11 gccl-invocation-id/abc gccl-attempt-count/1", Markers{CallID: "abc", Counted: true}},
		{"x-goog-api-client", "gdcl/2.193.0 gl-python/3.12", Markers{Client: Clues{Discovery: "2.193.0"}}},
		{"x-goog-api-client", "gl-go/1.26 gdcl/0.2", Markers{}},
		{"idempotency-key", "k1", Markers{IdempotencyKey: "k1"}},
	} {
		var got Markers
		if got.Read(c.name, c.value); got != c.want {
			t.Errorf("%s: %s: got %+v, want %+v", c.name, c.value, got, c.want)
		}
	}
}
