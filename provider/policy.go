package provider

import (
	"net/http"

	"retrylint/timeline"
)

// How much of each kind of body a dialect needs.
const (
	keepRequest = 64 << 10
	keepError   = 16 << 10
	// A batch is read whole, since any of its items may be the throttled one.
	keepBatch = 16 << 20
	// An error ends a stream, so it lies in the last events.
	keepStreamEnd = 4 << 10
)

// RequestBody implements timeline.BodyPolicy.
func (s *Set) RequestBody(request *timeline.Request) timeline.BodyPlan {
	switch path := request.Path(); {
	case isBatch(request.Method, path):
		return timeline.BodyPlan{Keep: keepBatch, Digest: true}
	case isBulk(request.Method, path):
		return timeline.BodyPlan{Keep: keepBulk, Digest: true}
	}
	return timeline.BodyPlan{Keep: keepRequest, Digest: true}
}

// ResponseBody implements timeline.BodyPolicy.
func (s *Set) ResponseBody(request *timeline.Request, response *timeline.Response) timeline.BodyPlan {
	path := request.Path()
	switch {
	case isBatch(request.Method, path):
		return timeline.BodyPlan{Keep: keepBatch}
	case response.Status >= http.StatusBadRequest, s.declaredFor(request.Host).readsBodyOf(response.Status):
		return timeline.BodyPlan{Keep: keepError}
	case response.Status != http.StatusOK:
		return lastingPlan(request, response)
	case isBulk(request.Method, path):
		return timeline.BodyPlan{Keep: keepBulk}
	case request.Method == http.MethodPost:
		if plan := streamPlan(path, response.Header.Get("content-type")); plan.Keep > 0 {
			return plan
		}
	}
	if IsGraphQL(path) {
		return timeline.BodyPlan{Keep: keepError}
	}
	return lastingPlan(request, response)
}

func streamPlan(path, contentType string) timeline.BodyPlan {
	switch {
	case IsGRPCWeb(contentType), IsEventStream(contentType) && inferencePathOf(path) != notInference:
		return timeline.BodyPlan{Keep: keepStreamEnd, Tail: true}
	case isGRPC(contentType):
		// Readers wait for the trailers only when something is kept.
		return timeline.BodyPlan{Keep: 1}
	}
	return timeline.BodyPlan{}
}
