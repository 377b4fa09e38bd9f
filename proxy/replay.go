package proxy

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"

	"retrylint/analyze/attempt"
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

	mu     sync.Mutex
	byPath map[replayKey][]*recordedAnswer
}

type recordedAnswer struct {
	*timeline.Exchange
	key  attempt.Key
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
	recording := &Recording{dialects: dialects, byPath: map[replayKey][]*recordedAnswer{}}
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
	key, bestLikeness := attempt.Options{}.KeyOf(request, timeline.At(time.Now())), -1
	for _, candidate := range r.byPath[replayKey{request.Method, key.Resource}] {
		likeness := likeness(candidate.key, key)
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

type replayKey struct {
	method   string
	resource uint64
}

func likeness(recorded, live attempt.Key) int {
	switch {
	case recorded.Request == live.Request:
		return 2
	case recorded.Route == live.Route:
		return 1
	}
	return 0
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
	key := attempt.Options{}.KeyOf(&e.Request, e.Sent)
	place := replayKey{e.Request.Method, key.Resource}
	s.byPath[place] = append(s.byPath[place], &recordedAnswer{Exchange: e, key: key})
}

func (recordingSink) Note(timeline.Note) {}

type keepBodies struct{}

func (keepBodies) RequestBody(*timeline.Request) timeline.BodyPlan {
	return timeline.BodyPlan{Keep: maxPreview}
}

func (keepBodies) ResponseBody(*timeline.Request, *timeline.Response) timeline.BodyPlan {
	return timeline.BodyPlan{Keep: maxReplayedBody}
}
