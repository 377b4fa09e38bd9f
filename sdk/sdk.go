// Package sdk recognises client libraries and the markers that they put on
// each attempt, and knows which of their settings govern retries.
package sdk

import (
	"cmp"
	"strings"
)

// A Library is a client library and how it retries by default.
type Library struct {
	// Name is stored in saved HARs, so it never changes.
	Name string
	// Source is the release or revision that the entry was checked against.
	Source string
	// Tokens are the product names in a User-Agent that identify it, in lower
	// case. A leading "^ " ties one to the start.
	Tokens []string
	// VersionAfter is what its version follows, if not the token.
	VersionAfter string
	// Stainless says that it counts attempts in X-Stainless-Retry-Count.
	Stainless bool

	// Attempts is how many attempts its own loop makes by default, or 0 if
	// it has no loop, or no one number.
	Attempts int
	// Waits is its default schedule, which shows its loop where no marker does.
	// A library that does not retry unless asked to has none.
	Waits Schedule
	// Skips429 says that its loop leaves a 429 to the caller.
	Skips429 bool
	// Command says that it is a program, so a reused connection shows its loop.
	Command bool
	// Jitters says that its own schedule is a randomised backoff.
	Jitters bool
	// GrowsSlowly says that this backoff adds to its wait more than it multiplies it.
	GrowsSlowly bool
	// Shortfalls are the ways in which its loop comes back early. The first that fits counts.
	Shortfalls []Shortfall

	// Retrier is the name under which the hooks report its loop at work, if they can see it.
	Retrier string

	// Fixes are for retries that its own loop is seen to make.
	Fixes Fixes
	// Advice is for any loop around it, as it offers what the library can do.
	Advice Fixes
}

// Fixes are sentences that name the library's setting for each concern.
type Fixes struct {
	Hint, Backoff, Jitter, Unsafe, Permanent string
	// Attempts is the name of the setting that bounds its attempts, and Off
	// what leaves it with one.
	Attempts, Off string
	// PlainHTTP says that these settings act only on the status and Retry-After.
	PlainHTTP bool
}

// Or fills in what the fixes leave unsaid.
func (f Fixes) Or(other Fixes) Fixes {
	return Fixes{
		Hint: cmp.Or(f.Hint, other.Hint), Backoff: cmp.Or(f.Backoff, other.Backoff), Jitter: cmp.Or(f.Jitter, other.Jitter),
		Unsafe: cmp.Or(f.Unsafe, other.Unsafe), Permanent: cmp.Or(f.Permanent, other.Permanent),
		Attempts: cmp.Or(f.Attempts, other.Attempts), Off: cmp.Or(f.Off, other.Off), PlainHTTP: f.PlainHTTP || other.PlainHTTP,
	}
}

// An SDK is a library at a version.
type SDK struct {
	*Library
	Version string
	// Browser says that requests may wait in a queue that packets do not show.
	Browser bool
}

// String returns the name and version, or "" for an unknown client.
func (s *SDK) String() string { return strings.TrimSpace(s.Name + " " + s.Version) }
