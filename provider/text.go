package provider

import (
	"slices"
	"strings"
	"unique"

	"retrylint/timeline"
)

// view reads bytes that are not written to again as a string. No part of a view
// is put in a Reading.
func view(data []byte) string { return (&timeline.Body{Data: data}).Text() }

// intern joins the parts of a bucket's name into a string of its own. Names
// recur, so this seldom allocates.
func intern(parts ...string) string {
	name := make([]byte, 0, 128)
	for i, part := range parts {
		if i > 0 {
			name = append(name, ' ')
		}
		name = append(name, part...)
	}
	return unique.Make(view(name)).Value()
}

// cutSegment splits a path after its first segment.
func cutSegment(path string) (segment, rest string) {
	segment, rest, _ = strings.Cut(strings.TrimPrefix(path, "/"), "/")
	return segment, rest
}

func lastSegment(path string) string {
	path = strings.TrimSuffix(path, "/")
	return path[strings.LastIndexByte(path, '/')+1:]
}

// segmentAfter returns the segment that follows a marker such as "/models/".
func segmentAfter(path, marker string) string {
	_, rest, _ := strings.Cut(path, marker)
	segment, _ := cutSegment(rest)
	return segment
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

func equalsAnyFold(s string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return len(s) == len(word) && strings.EqualFold(s, word) })
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}
