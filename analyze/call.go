package analyze

import (
	"retrylint/analyze/link"
	"retrylint/timeline"
)

// A Call is a linked call with the context that rules need.
type Call struct {
	*link.Call

	// Concurrent is the calls of this client that failed at about the same time,
	// this one included.
	Concurrent []*Call
	// Honoured is the hints that this caller waited out at this host, in any call.
	Honoured []HonouredHint
	// CaptureUntil and ClientUntil are how long the capture, and this caller's
	// requests to the host, are known to have gone on.
	CaptureUntil, ClientUntil timeline.Instant
	Thresholds

	levels map[string]Level
	gaps   damage
}

// MayGoOnUnseen reports whether the capture may have lost the call's next attempt.
func (c *Call) MayGoOnUnseen() bool { return c.gaps.around }
