package devproxy

import (
	"slices"
	"strings"

	"retrylint/proxy/fault"
	"retrylint/timeline"
)

// A Plan is the plugins of one configuration. The first to answer wins.
type Plan struct {
	// Skipped names the enabled plugins that retrylint has no equivalent of.
	Skipped []string

	plugins []watchingPlugin
	filters []field
}

type watchingPlugin struct {
	fault.Plan
	urls []string
}

// Decide implements fault.Plan.
func (p *Plan) Decide(r fault.Request) fault.Decision {
	var passed fault.Decision
	if !p.passesFilters(r.Header) {
		return passed
	}
	for _, plugin := range p.plugins {
		if !plugin.watches(r.URL()) {
			continue
		}
		decision := plugin.Decide(r)
		if decision.Reply != nil {
			return decision
		}
		if decision.Header != nil {
			passed = decision
		}
	}
	return passed
}

// Watches reports whether some URL on the host may be watched.
func (p *Plan) Watches(host string) bool {
	for _, plugin := range p.plugins {
		for _, pattern := range plugin.urls {
			if !strings.HasPrefix(pattern, "!") && matches(hostOf(pattern), withoutPort(host)) {
				return true
			}
		}
	}
	return false
}

func (p *Plan) passesFilters(header timeline.Header) bool {
	return len(p.filters) == 0 || slices.ContainsFunc(p.filters, func(filter field) bool {
		value, found := header.Lookup(strings.ToLower(filter.Name))
		return found && strings.Contains(value, string(filter.Value))
	})
}

// watches lets the first matching pattern decide; a leading "!" excludes.
func (p watchingPlugin) watches(url string) bool {
	for _, pattern := range p.urls {
		pattern, excludes := strings.CutPrefix(pattern, "!")
		if matches(strings.ToLower(pattern), strings.ToLower(url)) {
			return !excludes
		}
	}
	return false
}

func hostOf(pattern string) string {
	if _, rest, found := strings.Cut(pattern, "://"); found {
		pattern = rest
	}
	host, _, _ := strings.Cut(strings.ToLower(pattern), "/")
	return withoutPort(host)
}

func withoutPort(host string) string {
	if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') {
		return host[:colon]
	}
	return host
}

// matches compares text with a pattern whose only special character is "*".
func matches(pattern, text string) bool {
	parts := strings.Split(pattern, "*")
	if len(parts) == 1 {
		return pattern == text
	}
	text, found := strings.CutPrefix(text, parts[0])
	for _, part := range parts[1 : len(parts)-1] {
		if found {
			_, text, found = strings.Cut(text, part)
		}
	}
	return found && strings.HasSuffix(text, parts[len(parts)-1])
}
