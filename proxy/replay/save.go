package replay

import (
	"bytes"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"retrylint/har"
	"retrylint/provider"
	"retrylint/redact"
	"retrylint/timeline"
)

// openField marks a saved stream that its server had not ended.
const openField = "x-retrylint-open"

// selectingFields choose among a path's answers, and so are saved with a request.
var selectingFields = []string{"accept", "content-type", "content-range", "range", "soapaction", "x-amz-target"}

// targetParts are the pieces of a path and query that may each be a secret.
var targetParts = regexp.MustCompile(`[^/?&=]+`)

// Save writes the answers as a HAR, with their bodies and without the
// credentials that were sent or the tokens that were issued.
func (r *Recording) Save(w io.Writer, version string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	var s saver
	for _, answer := range r.answers {
		s.learn(answer.exchange(keepBodies{}))
	}
	writer := har.NewWriter(w, version)
	for _, answer := range r.answers {
		if err := writer.Write(s.clean(answer)); err != nil {
			return err
		}
	}
	return writer.Close()
}

// A saver takes the secrets out of a recording.
type saver struct {
	scrubber redact.Scrubber
	// said is the latest text that servers sent. What a client repeats from it,
	// such as a digest or a page's token, is in the file already.
	said []byte
}

const maxSaid = 4 << 20

func (s *saver) learn(e *timeline.Exchange) {
	s.scrubber.LearnTarget(e.Request.Target)
	for _, header := range []timeline.Header{e.Request.Header, e.Response.Header, e.Response.Trailer} {
		for name, value := range header.All() {
			s.scrubber.LearnField(name, value)
		}
	}
	s.scrubber.LearnDocument(string(e.Request.Body.Data))
	if isDocument(e) {
		s.scrubber.LearnDocument(string(e.Response.Body.Data))
	}
}

// isDocument leaves files alone, since a client may check their digests.
func isDocument(e *timeline.Exchange) bool {
	kind, body := e.Response.Header.Get("content-type"), e.Response.Body.Data
	return utf8.Valid(body) && (provider.IsSignIn(&e.Request) || bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) ||
		strings.Contains(kind, "json") || strings.Contains(kind, "xml") || strings.Contains(kind, "html") ||
		strings.Contains(kind, "urlencoded") || provider.IsEventStream(kind))
}

func (s *saver) clean(answer *Answer) *timeline.Exchange {
	e := answer.exchange(keepBodies{})
	request, response := &e.Request, &e.Response
	text := s.scrubber.Replace(string(response.Body.Data))
	if isDocument(e) {
		text = s.scrubber.Document(text)
	}
	response.Body.Data, response.Body.Size = []byte(text), int64(len(text))

	if provider.IsSignIn(request) && provider.AWSAction(request) == "" {
		request.Body = timeline.Body{}
	}
	request.Body.Data = []byte(s.scrubber.Document(string(request.Body.Data)))
	request.UserInfo, request.Target = "", s.target(request.Target)
	var fields timeline.HeaderBuilder
	for name, value := range request.Header.All() {
		if name == "authorization" {
			fields.AddString(name, redact.Mask)
		} else if slices.Contains(selectingFields, name) {
			fields.AddString(name, s.scrubber.Replace(value))
		}
	}
	request.Header = fields.Build()

	if answer.Open {
		fields.AddString(openField, "true")
	}
	response.Header = s.fields(&fields, response.Header)
	response.Trailer = s.fields(&fields, response.Trailer)
	if utf8.ValidString(text) {
		s.said = append(s.said, text...)
	}
	s.said = s.said[max(len(s.said)-maxSaid, 0):]
	return e
}

func (s *saver) fields(fields *timeline.HeaderBuilder, header timeline.Header) timeline.Header {
	for name, value := range header.All() {
		if !slices.Contains(transferFields, name) {
			value = s.scrubber.Field(name, value)
			fields.AddString(name, value)
			s.said = append(s.said, value...)
		}
	}
	return fields.Build()
}

// target masks whatever may be a secret, unless a server said all of it first.
func (s *saver) target(target string) string {
	const shortest = 4 // Any text holds something shorter by chance.
	target = s.scrubber.Replace(target)
	masked := redact.Target(target)
	if masked == target {
		return target
	}
	shown := targetParts.FindAllString(masked, -1)
	for _, part := range targetParts.FindAllString(target, -1) {
		if !slices.Contains(shown, part) && (len(part) < shortest || !bytes.Contains(s.said, []byte(part))) {
			return masked
		}
	}
	return target
}
