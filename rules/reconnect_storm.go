package rules

import (
	"fmt"

	"retrylint/analyze"
	"retrylint/analyze/attempt"
	"retrylint/analyze/backoff"
	"retrylint/analyze/loop"
	"retrylint/timeline"
)

var reconnectStorm = &analyze.Rule{
	ID:      "reconnect-storm",
	Level:   analyze.Error,
	Summary: "A stream, socket or connection keeps ending early and is reopened with no growing wait, or its reconnects multiply.",
	Why: "A server in trouble often accepts a connection and then drops it. A client that takes the opening for a " +
		"success never backs off, and each of its users adds a handshake every moment until the server gives in.",
	Quiet: "Long polls, streams that last 5 s or move their cursor on, a wait that grows or is 10 s or more, " +
		"the wait that the server set with \"retry:\", EventSource's own 3 s, a fallback to another address, " +
		"and waiting for a local server to start.",
	Fix: "Double the wait after each early end, with jitter and a cap, and reset it only once a connection has lasted.",
	Wrong: `while True:
    with connect(url) as socket:
        handle(socket)`,
	Right: `failures = 0
while True:
    opened = time.monotonic()
    with suppress(OSError, ConnectionClosed), connect(url) as socket:
        handle(socket)
    failures = 0 if time.monotonic() - opened > 30 else failures + 1
    time.sleep(random.uniform(0, min(30, 2 ** failures)))`,
	Source:    analyze.Source{Title: "RFC 6455, section 7.2.3: Recovering from Abnormal Closure", URL: "https://www.rfc-editor.org/rfc/rfc6455#section-7.2.3"},
	CheckLoop: checkReconnectStorm,
}

func checkReconnectStorm(storm *loop.Loop) *analyze.Violation {
	var pace, cause, fix string
	switch storm.Kind {
	case loop.SteadyReconnects:
		if pace = "a fixed wait of " + duration(storm.Wait); storm.Wait < backoff.NearZero {
			pace = "no pause"
		}
	case loop.JitteredReconnects:
		pace = "waits of about " + duration(storm.Wait) + " that do not grow"
	case loop.CollapsedReconnects:
		pace, cause, fix = "a backoff that fell to no wait", overflowCause, overflowFix
	case loop.MultiplyingReconnects:
		pace, cause = "more reconnects in each round", "several handlers, such as those for an error and for the close, each schedule a reconnect."
		fix = "Reconnect from one place, and cancel any pending timer before you set another."
	case loop.TokenRounds, loop.TokenBurst:
		return nil
	}
	violation := blameLoop(storm, "%s %d times in %s, with %s.", troubleOf(storm.Last()), storm.Attempts, loopTime(storm), pace)
	if cause == "" && storm.Last().Stream != nil && storm.Wait >= backoff.NearZero {
		cause = "the wait is fixed, or is reset as soon as a connection opens."
	}
	if fix == "" && storm.Last().Outcome == timeline.Refused {
		fix = "Double the wait after each failure to connect, with jitter and a cap."
	}
	violation.Cause, violation.Fix = cause, fix
	return violation
}

func troubleOf(opening *attempt.Attempt) string {
	switch {
	case opening.Stream != nil && opening.Stream.Socket:
		return "A socket that kept closing early was opened"
	case opening.Stream != nil:
		return "A stream that kept ending early was opened"
	case opening.Outcome == timeline.Refused:
		return "A refused connection was tried"
	}
	return "A connection that kept breaking was opened"
}

// blameLoop blames all but the first attempt of a loop.
func blameLoop(found *loop.Loop, format string, args ...any) *analyze.Violation {
	violation := &analyze.Violation{Confidence: analyze.Likely, Message: fmt.Sprintf(format, args...)}
	for _, retry := range found.Retries {
		violation.Culprits = append(violation.Culprits, retry.Next)
	}
	return violation
}

func loopTime(found *loop.Loop) string { return duration(found.Until.Sub(found.First.Sent)) }
