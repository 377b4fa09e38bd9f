package sdk

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// catalog is searched in order, so an SDK comes before the HTTP library that
// it is built on.
var catalog = slices.Concat(modelSDKs, cloudSDKs, serviceSDKs, httpLibraries)

// unknown stands for a client that is not in the catalog.
var unknown Library

// noVersion is for a library whose token is followed by something else.
const noVersion = "\x00"

// Clues are what a request's headers say about the library that sent it.
type Clues struct {
	// Agent and SDKVersion are the User-Agent and SdkVersion headers.
	Agent, SDKVersion string
	// Discovery is the version of Google's client for Python, whose agent says nothing.
	Discovery string
	// Stainless says that the request had X-Stainless-Retry-Count.
	Stainless bool
}

// Clone returns clues that do not point into a request.
func (c Clues) Clone() Clues {
	return Clues{strings.Clone(c.Agent), strings.Clone(c.SDKVersion), strings.Clone(c.Discovery), c.Stainless}
}

// Recognise identifies a client.
func Recognise(clues Clues) *SDK {
	agent := strings.ToLower("^ " + clues.Agent + " " + clues.SDKVersion)
	client := recogniseAgent(agent)
	client.Browser = strings.HasPrefix(agent, "^ mozilla/")
	switch {
	case clues.Stainless && !client.Stainless:
		return Named(anyStainless, client.Browser)
	case clues.Discovery != "":
		return Named(googleDiscovery+" "+clues.Discovery, client.Browser)
	}
	return client
}

func recogniseAgent(agent string) *SDK {
	for i, library := range catalog {
		for _, token := range library.Tokens {
			if strings.Contains(agent, token) {
				_, rest, _ := strings.Cut(agent, cmp.Or(library.VersionAfter, token))
				return &SDK{Library: &catalog[i], Version: leadingVersion(rest)}
			}
		}
	}
	return &SDK{Library: &unknown}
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
