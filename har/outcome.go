package har

import (
	"cmp"
	"strings"

	"retrylint/har/internal/jsonscan"
	"retrylint/timeline"
)

// A source is the evidence on who answered an entry.
type source struct {
	cache bool
	// cacheEntry says that the standard cache field describes a stored response.
	cacheEntry bool
	// worker says that a service worker answered, and workerFetched that it
	// went to the network for it.
	worker, workerFetched bool
	aborted               bool
}

func (s *source) readCache(json *jsonscan.Scanner) {
	for range json.Members() {
		s.cacheEntry = s.cacheEntry || json.Peek() == '{'
		json.Skip()
	}
}

func (e *entry) outcome() timeline.Outcome {
	status := e.exchange.Response.Status
	switch s := e.source; {
	case s.cache,
		status != 0 && s.worker && !s.workerFetched,
		// Firefox has no flag for a hit, but it takes no time.
		status != 0 && status < 400 && s.cacheEntry && e.timing.total <= 0 && e.timing.wait <= 0:
		return timeline.Cached
	case status != 0:
		return timeline.Answered
	case s.aborted:
		return timeline.Cancelled
	}
	return failureOutcome(cmp.Or(e.failure, e.messages.failure))
}

// failures has the words of Chrome, Firefox, WebKit, mitmproxy and Node. The
// first match counts.
var failures = []struct {
	outcome timeline.Outcome
	words   []string
}{
	{timeline.Refused, []string{
		"refused", "connect call failed", "could not connect", "connection failed", "connection timed out", "unreachable",
		"not resolved", "unknown host", "enotfound", "not known", "name resolution", "internet disconnected", "offline",
		"err cert", "certificate", "handshake",
	}},
	{timeline.Dropped, []string{"connection aborted", "econnaborted"}},
	// Chrome says no more than ERR_FAILED when CORS blocks a response.
	{timeline.Cancelled, []string{"abort", "cancel", "blocked", "client disconnected", "client closed", "killed", "err failed"}},
	{timeline.Dropped, []string{
		"reset", "closed", "disconnect", "empty response", "timed out", "timedout", "timeout", "hang up", "broken pipe",
		"protocol error", "net interrupt", "connection was lost",
	}},
}

// failureOutcome reads an exporter's error text. Without a known cause,
// nothing says that the client saw a failure, so the response counts as lost.
func failureOutcome(text string) timeline.Outcome {
	text = strings.ReplaceAll(strings.ToLower(text), "_", " ")
	for _, failure := range failures {
		for _, word := range failure.words {
			if strings.Contains(text, word) {
				return failure.outcome
			}
		}
	}
	return timeline.Lost
}

// maxFailure is as much of an error text as is read.
const maxFailure = 1 << 10

// readFailure takes a string, or an error object with a code and a message.
func readFailure(json *jsonscan.Scanner) string {
	if json.Peek() == 'n' {
		json.Skip()
		return ""
	}
	raw, _ := json.AppendRaw(nil)
	return string(raw[:min(len(raw), maxFailure)])
}
