package replay

import (
	"fmt"
	"net/http"
	"os"
	"slices"

	"retrylint/analyze/attempt"
	"retrylint/har"
	"retrylint/provider"
	"retrylint/timeline"
)

// MaxRequestBody is the most of a request's body that is known before it is answered.
const MaxRequestBody = 1 << 20

// Load reads a HAR file. It leaves out the answers whose body was not saved.
func Load(path string, dialects *provider.Set, identity attempt.Options) (*Recording, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	recording := New(dialects, identity)
	recording.saved = true
	if err := har.Read(file, har.Options{File: path, Policy: keepBodies{}}, loader{recording}); err != nil {
		return nil, fmt.Errorf("cannot replay %s: %w", path, err)
	}
	if len(recording.answers) == 0 {
		return nil, fmt.Errorf("cannot replay %s: it holds no successful response with its body; "+
			"make one with --record, or export one from a browser or mitmproxy, since --har saves no bodies", path)
	}
	return recording, nil
}

// transferFields describe the recorded transfer, not the decoded body in a file.
var transferFields = []string{"content-encoding", "connection", "keep-alive", "alt-svc"}

type loader struct{ *Recording }

func (l loader) Exchange(e *timeline.Exchange) {
	response := &e.Response
	bodiless := e.Request.Method == http.MethodHead
	if response.Status < http.StatusOK || response.Status > 599 || response.Status == http.StatusNotModified ||
		!bodiless && (response.Body.Missing || response.Body.Cut) {
		return
	}
	header := http.Header{}
	for name, value := range response.Header.All() {
		if !slices.Contains(transferFields, name) {
			header.Add(name, value)
		}
	}
	for name, value := range response.Trailer.All() {
		field := http.TrailerPrefix + http.CanonicalHeaderKey(name)
		header[field] = append(header[field], value)
	}
	l.Add(&Answer{
		Request: e.Request, Whole: e.Request.Body, Sent: e.Sent, Open: response.Header.Has(openField),
		Status: response.Status, Header: header, Body: response.Body.Data,
	})
}

func (loader) Note(timeline.Note) {}

type keepBodies struct{}

func (keepBodies) RequestBody(*timeline.Request) timeline.BodyPlan {
	return timeline.BodyPlan{Keep: MaxRequestBody}
}

func (keepBodies) ResponseBody(*timeline.Request, *timeline.Response) timeline.BodyPlan {
	return timeline.BodyPlan{Keep: MaxBody}
}
