package rules

import (
	"retrylint/analyze"
	"retrylint/analyze/attempt"
	"retrylint/analyze/link"
)

var emptyRetryBody = &analyze.Rule{
	ID:      "empty-retry-body",
	Level:   analyze.Warning,
	Summary: "The retry of a request with a body has none.",
	Why: "A body that is a stream or an open file is used up by the first attempt. The retry then fails with a " +
		"misleading error or, worse, stores nothing and reports success.",
	Quiet: "Bodies that the capture did not record.",
	Fix:   "Rewind or rebuild the body for each attempt.",
	Wrong: `body = open(path, "rb")
for attempt in range(3):
    put(url, data=body)`,
	Right: `for attempt in range(3):
    with open(path, "rb") as body:
        put(url, data=body)`,
	Source: analyze.Source{Title: "Go net/http: Request.GetBody", URL: "https://pkg.go.dev/net/http#Request"},
	Check:  checkEmptyRetryBody,
}

func checkEmptyRetryBody(call *analyze.Call) *analyze.Violation {
	emptied := call.Where(lostItsBody)
	if len(emptied) == 0 {
		return nil
	}
	violation := blame(emptied, "The request had a body, but its retry has none.")
	violation.Cause = "the body is a stream that was not rewound."
	return violation
}

func lostItsBody(r link.Retry) bool {
	return r.After.Body == attempt.RecordedBody && r.Next.Body == attempt.NoBody
}
