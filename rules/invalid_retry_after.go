package rules

import "retrylint/analyze"

var invalidRetryAfter = &analyze.Rule{
	ID:      "invalid-retry-after",
	Level:   analyze.Note,
	Summary: "The server's Retry-After is malformed.",
	Why: "Retry-After is a whole number of seconds or an HTTP-date. Clients read anything else in their own ways: " +
		"some wait not at all, and some raise an error. The fault is the server's.",
	Quiet:  "Responses on which the header has no meaning, such as a 200.",
	Fix:    "On the server, send whole seconds or an HTTP-date. In the client, back off when the value is unreadable.",
	Wrong:  `response.headers["Retry-After"] = "1.5s"`,
	Right:  `response.headers["Retry-After"] = "2"`,
	Source: retryAfterSpec,
	Check:  checkInvalidRetryAfter,
}

func checkInvalidRetryAfter(call *analyze.Call) *analyze.Violation {
	a := call.First
	for i := 0; a.Signal.BadRetryAfter == ""; i++ {
		if i == len(call.Retries) {
			return nil
		}
		a = call.Retries[i].Next
	}
	return blameAttempt(a, analyze.Certain, "The server's Retry-After is neither whole seconds nor an HTTP-date.")
}
