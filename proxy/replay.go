package proxy

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"slices"
	"sync"

	"retrylint/har"
	"retrylint/provider"
	"retrylint/proxy/mockapi"
	"retrylint/timeline"
)

// maxReplayedBody is the largest response that a Recording keeps.
const maxReplayedBody = 64 << 20

// A Recording holds the answers of a HAR file, to be given again.
type Recording struct {
	dialects *provider.Set

	mu sync.Mutex
	// byPath is keyed by method, host and path.
	byPath map[string][]*recordedAnswer
}

type recordedAnswer struct {
	*timeline.Exchange
	uses int
}

// LoadRecording reads a HAR file. It leaves out throttles and server errors,
// which are the plan's to give, and answers whose body was not saved.
func LoadRecording(path string, dialects *provider.Set) (*Recording, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	recording := &Recording{dialects: dialects, byPath: map[string][]*recordedAnswer{}}
	if err := har.Read(file, har.Options{File: path, Policy: keepBodies{}}, recordingSink{recording}); err != nil {
		return nil, fmt.Errorf("cannot replay %s: %w", path, err)
	}
	if len(recording.byPath) == 0 {
		return nil, fmt.Errorf("cannot replay %s: it holds no successful response with its body; "+
			"export one from a browser or mitmproxy, since --har saves no bodies", path)
	}
	return recording, nil
}

// Rewind forgets which answers have been given.
func (r *Recording) Rewind() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, answers := range r.byPath {
		for _, answer := range answers {
			answer.uses = 0
		}
	}
}

// answer finds the recorded request most like this one. Equals take turns in
// their recorded order, and the last of them then stays.
func (r *Recording) answer(request *timeline.Request) (mockapi.Reply, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var best *recordedAnswer
	bestLikeness := -1
	for _, candidate := range r.byPath[replayKey(request)] {
		likeness := likeness(&candidate.Request, request)
		if likeness > bestLikeness || likeness == bestLikeness && best.uses > 0 {
			best, bestLikeness = candidate, likeness
		}
	}
	if best == nil {
		return mockapi.Reply{}, false
	}
	best.uses++
	return replyOf(&best.Response), true
}

func replayKey(r *timeline.Request) string { return r.Method + " " + r.Host + r.Path() }

func likeness(recorded, live *timeline.Request) int {
	score := 0
	if recorded.Target == live.Target {
		score += 2
	}
	if bytes.Equal(recorded.Body.Data, live.Body.Data) {
		score++
	}
	return score
}

// staleFields describe the recorded transfer, not the decoded body that is sent now.
var staleFields = []string{"content-encoding", "content-length", "date", "connection", "keep-alive", "alt-svc"}

func replyOf(response *timeline.Response) mockapi.Reply {
	header := http.Header{}
	for name, value := range response.Header.All() {
		if !slices.Contains(staleFields, name) {
			header.Add(name, value)
		}
	}
	return mockapi.Reply{Status: response.Status, Header: header, Body: response.Body.Data}
}

type recordingSink struct{ *Recording }

func (s recordingSink) Exchange(e *timeline.Exchange) {
	response := &e.Response
	// A 304 is no use to a client without the recorder's cache.
	if response.Status < http.StatusOK || response.Status > 599 || response.Status == http.StatusNotModified || response.Body.Missing || response.Body.Cut {
		return
	}
	if kind := s.dialects.Read(e).Signal.Kind; kind.IsThrottle() || kind == provider.ServerError {
		return
	}
	key := replayKey(&e.Request)
	s.byPath[key] = append(s.byPath[key], &recordedAnswer{Exchange: e})
}

func (recordingSink) Note(timeline.Note) {}

type keepBodies struct{}

func (keepBodies) RequestBody(*timeline.Request) timeline.BodyPlan {
	return timeline.BodyPlan{Keep: maxPreview}
}

func (keepBodies) ResponseBody(*timeline.Request, *timeline.Response) timeline.BodyPlan {
	return timeline.BodyPlan{Keep: maxReplayedBody}
}
