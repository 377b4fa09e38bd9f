package config

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"retrylint/analyze"
	"retrylint/timeline"
)

// An ignore accepts findings, for a reason that stays in the file.
type ignore struct {
	selector
	// rules is empty for every rule.
	rules  []string
	reason string
	line   int
}

// A source is the code that calls some endpoints.
type source struct {
	selector
	code timeline.CodeLocation
}

// Apply drops the ignored findings from a result and points the rest at their
// source code. It returns how many it dropped, and a sentence for each ignore
// that matched nothing.
func (c *Config) Apply(result *analyze.Result) (ignored int, unused []string) {
	used := make([]bool, len(c.ignores))
	ignored = result.Drop(func(finding *analyze.Finding) (covered bool) {
		for i, ignore := range c.ignores {
			if ignore.covers(finding) {
				used[i], covered = true, true
			}
		}
		return covered
	})
	for i := range result.Findings {
		c.locate(&result.Findings[i])
	}
	for i, ignore := range c.ignores {
		if !used[i] && !c.allDisabled(ignore.rules) {
			unused = append(unused, fmt.Sprintf("%s:%d: this ignore matched nothing (%s)", c.Path, ignore.line, ignore.reason))
		}
	}
	return ignored, unused
}

// Sampler returns one that keeps apart the findings that Apply treats differently.
func (c *Config) Sampler() *analyze.Sampler {
	if len(c.ignores)+len(c.sources) == 0 {
		return &analyze.Sampler{}
	}
	return &analyze.Sampler{Class: c.class}
}

func (c *Config) class(finding *analyze.Finding) string {
	var matches []byte
	for i := range c.ignores {
		matches = strconv.AppendBool(matches, c.ignores[i].covers(finding))
	}
	for i := range c.sources {
		matches = strconv.AppendBool(matches, c.sources[i].selectsFinding(finding))
	}
	return string(matches)
}

func (i *ignore) covers(finding *analyze.Finding) bool {
	return (len(i.rules) == 0 || slices.Contains(i.rules, finding.Rule)) && i.selectsFinding(finding)
}

// allDisabled reports whether the command line left an ignore nothing to match.
func (c *Config) allDisabled(rules []string) bool {
	return len(rules) > 0 && !slices.ContainsFunc(rules, func(id string) bool { return !slices.Contains(c.disabled, id) })
}

func (c *Config) locate(finding *analyze.Finding) {
	for _, source := range c.sources {
		if source.selectsFinding(finding) {
			finding.Code = &source.code
			return
		}
	}
}

// selectsFinding accepts a path as reports print it, /users/{id}, and as it
// was sent, /users/42.
func (s *selector) selectsFinding(finding *analyze.Finding) bool {
	endpoint := finding.Endpoint
	if s.selects(endpoint.Method, endpoint.Host, endpoint.Path) {
		return true
	}
	sent, err := url.Parse(finding.URL)
	return err == nil && s.selects(endpoint.Method, endpoint.Host, sent.EscapedPath())
}
