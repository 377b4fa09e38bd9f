package rules

import (
	"retrylint/analyze"
	"retrylint/analyze/loop"
)

var authLoop = &analyze.Rule{
	ID:      "auth-loop",
	Level:   analyze.Warning,
	Summary: "A 401 leads to a token refresh round after round, or one token is refreshed several times at once.",
	Why: "If a new token is refused too, the next will be. The loop never reports the real error, and spends the " +
		"sign-in server's limit. Where refresh tokens rotate, all but one of several refreshes fail, which can sign the user out.",
	Quiet: "One or two refreshes before giving up, a token that expires now and then, and workers that each sign in as they start.",
	Fix:   "Refresh and replay once for each call, and report the second 401.",
	Wrong: `while (response := send(token)).status_code == 401:
    token = refresh()`,
	Right: `response = send(token)
if response.status_code == 401:
    response = send(token := refresh())
response.raise_for_status()`,
	Source:    analyze.Source{Title: "RFC 9110, section 15.5.2: 401 Unauthorized", URL: "https://www.rfc-editor.org/rfc/rfc9110#section-15.5.2"},
	CheckLoop: checkAuthLoop,
}

func checkAuthLoop(found *loop.Loop) *analyze.Violation {
	if found.Kind == loop.TokenRounds {
		return blameLoop(found, "The request got 401 %d times in %s, though the token was renewed before each repeat.", found.Attempts, loopTime(found))
	}
	if found.Kind != loop.TokenBurst {
		return nil
	}
	violation := blameLoop(found, "One token was refreshed %d times at once.", found.Attempts)
	violation.Cause = "each request that meets the expiry starts a refresh of its own."
	violation.Fix = "Share one refresh: let the first request start it, and have the others wait for its result."
	return violation
}
