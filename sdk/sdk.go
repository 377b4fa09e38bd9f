// Package sdk recognises client libraries and the markers that they put on
// each attempt, and knows which of their settings govern retries.
package sdk

import (
	"strconv"
	"strings"
	"time"
)

// A Library is a client library and how it retries by default.
type Library struct {
	// Name is stored in saved HARs, so it never changes.
	Name string
	// Tokens are the product names in a User-Agent that identify it; the
	// version follows.
	Tokens []string
	// Jitters says that its own schedule is a randomised backoff.
	Jitters bool
	// GrowsSlowly says that this backoff adds to its wait more than it multiplies it.
	GrowsSlowly bool
	// Attempts is how many attempts its own loop makes by default, where that
	// loop retries a spent quota and cannot be told not to.
	Attempts int
	// HintLimit is the longest Retry-After that it obeys, if there is one,
	// and PastLimit what it does with longer ones.
	HintLimit time.Duration
	PastLimit string
	// HintLimitUntil is the first version without that fault.
	HintLimitUntil string
	// IgnoresHints says that its retry loop never reads Retry-After.
	IgnoresHints bool
	Fixes        Fixes
}

// Fixes are sentences that name the library's setting for each concern.
type Fixes struct {
	Hint, Backoff, Jitter, Unsafe, Permanent string
	// Attempts is the name of the setting that bounds its attempts.
	Attempts string
	// PlainHTTP says that these settings act only on the status and Retry-After.
	PlainHTTP bool
}

// An SDK is a library at a version.
type SDK struct {
	*Library
	Version string
	// Browser says that requests may wait in a queue that packets do not show.
	Browser bool
}

// unknown stands for a client that is not in the catalog.
var unknown Library

// String returns the name and version, or "" for an unknown client.
func (s *SDK) String() string { return strings.TrimSpace(s.Name + " " + s.Version) }

// Recognise identifies a client from its User-Agent and SdkVersion headers,
// joined by a space.
func Recognise(agent string) *SDK {
	agent = strings.ToLower(agent)
	browser := strings.HasPrefix(agent, "mozilla/")
	for i, library := range catalog {
		for _, token := range library.Tokens {
			if _, rest, found := strings.Cut(agent, token); found {
				return &SDK{Library: &catalog[i], Version: leadingVersion(rest), Browser: browser}
			}
		}
	}
	return &SDK{Library: &unknown, Browser: browser}
}

// Named returns the SDK whose String is given.
func Named(nameAndVersion string, browser bool) *SDK {
	name, version, _ := strings.Cut(nameAndVersion, " ")
	for i, library := range catalog {
		if library.Name == name {
			return &SDK{Library: &catalog[i], Version: leadingVersion(version), Browser: browser}
		}
	}
	return &SDK{Library: &unknown, Browser: browser}
}

// Discards reports whether this version mishandles a hint of that length.
func (s *SDK) Discards(hint time.Duration) bool {
	fixed := s.HintLimitUntil != "" && !olderThan(s.Version, s.HintLimitUntil)
	return s.HintLimit > 0 && hint > s.HintLimit && !fixed
}

// leadingVersion keeps digits and dots only, so no captured text gets through.
func leadingVersion(s string) string {
	s = strings.TrimPrefix(s, "v")
	end := len(s) - len(strings.TrimLeft(s, "0123456789."))
	return strings.Clone(strings.Trim(s[:min(end, 16)], "."))
}

func olderThan(version, other string) bool {
	for other != "" {
		var a, b string
		a, version, _ = strings.Cut(version, ".")
		b, other, _ = strings.Cut(other, ".")
		x, _ := strconv.Atoi(a)
		y, _ := strconv.Atoi(b)
		if x != y {
			return x < y
		}
	}
	return false
}
