package provider

import (
	"net/http"
	"slices"
	"strings"

	"retrylint/timeline"
)

// A Set is the dialects in use: the built-in ones and a team's own. It is safe
// for concurrent use.
type Set struct{ declared []API }

// NewSet returns the built-in dialects and the declared ones, which come first.
func NewSet(declared ...API) *Set { return &Set{declared} }

// Read says what an exchange means. The strings of the result do not point
// into the exchange's headers or bodies, so keeping them keeps nothing else.
// A healthy response is not attributed to a dialect.
func (s *Set) Read(exchange *timeline.Exchange) Reading {
	request, response := &exchange.Request, &exchange.Response
	api := s.declaredFor(request.Host)
	reading := describe(request, api)
	if response.Status == 0 {
		reading.Signal.Kind = NoAnswer
		if isGitHubRequest(request) {
			reading.Bucket = GitHubResource(request)
		}
		return reading
	}
	if response.Body.TailLost {
		reading.Unread = Unread{timeline.OverLimit, "the end of a compressed event stream over 1 MiB"}
	}
	head := skim(response.Header)
	if head.bucket != "" && !isGitHubRateCheck(request) {
		reading.Bucket = intern(head.bucket)
	} else if reading.Bucket == "" && (head.gitHub || gitHub.serves(request.Host)) {
		reading.Bucket = GitHubResource(request)
	}
	var inner innerError
	switch {
	case response.Status == http.StatusOK && isBulk(request.Method, request.Path()):
		inner = readBulk(exchange, &reading)
	case len(reading.Items) > 0 && readBatch(exchange, reading.Items):
		return reading
	default:
		inner = innerErrorOf(exchange, head.contentType)
	}
	switch plain := api == nil && !head.spent && inner.status == 0; {
	case plain && isSuccess(response.Status):
	case plain && response.Status == http.StatusNotFound:
		// The commonest error means the same in every dialect.
		reading.Signal.Kind = NotYet
	default:
		reading.Signal = newAnswer(exchange, inner, reading.Bucket).read(api)
	}
	if reading.Signal.Hint.Source == NoHint && s.lacksDecidingBody(exchange, head.contentType) {
		reading.Unread = Unread{Kind: timeline.UnrecordedBody}
	}
	return reading
}

// lacksDecidingBody reports whether a body is missing in which this API puts
// throttles, or tells them from spent quotas.
func (s *Set) lacksDecidingBody(exchange *timeline.Exchange, contentType string) bool {
	response := &exchange.Response
	if !response.Body.Missing || len(response.Body.Data) > 0 {
		return false
	}
	switch response.Status {
	case http.StatusOK:
		return !isGRPC(contentType) && response.Body.End == timeline.NotWatched && s.ResponseBody(&exchange.Request, response).Keep > 0
	case http.StatusBadRequest, http.StatusForbidden, http.StatusTooManyRequests:
		a := newAnswer(exchange, innerError{}, "")
		defer a.release()
		return slices.Contains(dialectOf(a).bodyDecides, response.Status)
	}
	return false
}

// Effect says what repeating a request would do.
func (s *Set) Effect(request *timeline.Request) Effect {
	return describe(request, s.declaredFor(request.Host)).Effect
}

func (s *Set) declaredFor(host string) *API {
	for i := range s.declared {
		if s.declared[i].Serves(host) {
			return &s.declared[i]
		}
	}
	return nil
}

// A skimmed head is what one pass finds in a response's fields: enough to tell
// that a healthy response needs no closer look.
type skimmed struct {
	contentType string
	// bucket is the server's own name for the limit that the request drew on.
	bucket string
	// spent says that nothing remains of some limit.
	spent  bool
	gitHub bool
}

func skim(header timeline.Header) (head skimmed) {
	for name, value := range header.All() {
		switch name {
		case "content-type":
			head.contentType = value
		case GitHubResourceField, gitLabLimitField, kubernetesFlowField:
			head.bucket = value
		case GitHubRequestField:
			head.gitHub = true
		case "ratelimit":
			head.spent = head.spent || strings.Contains(value, "=0")
		default:
			head.spent = head.spent || isSpentCounter(name, value)
		}
	}
	return head
}

// An innerError is a failure reported after a 200.
type innerError struct {
	// status is the HTTP status that the failure amounts to, or 0 for none.
	status int
	// body is the error as JSON.
	body string
	// grpc holds a gRPC call's status fields.
	grpc timeline.Header
}

func innerErrorOf(exchange *timeline.Exchange, contentType string) innerError {
	response := &exchange.Response
	switch {
	case response.Status != http.StatusOK:
		return innerError{}
	case isGRPC(contentType):
		return grpcError(response, contentType)
	case len(response.Body.Data) == 0, response.Body.End != timeline.NotWatched:
		return innerError{}
	case IsEventStream(contentType):
		return streamError(response.Body.Text())
	case IsGraphQL(exchange.Request.Path()):
		return graphQLError(response.Body.Text())
	}
	return innerError{}
}
