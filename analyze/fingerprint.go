package analyze

import (
	"net/url"
	"strings"

	"retrylint/redact"
	"retrylint/timeline"
)

// A Fingerprint is what stays the same about a finding from one capture to the
// next. Baselines store it, so a change needs a new version of their format.
type Fingerprint struct {
	Rule   string `json:"rule"`
	Level  string `json:"level"`
	Method string `json:"method"`
	Host   string `json:"host"`
	Path   string `json:"path"`
}

// Fingerprint returns the identity of the fault behind a finding.
func (f *Finding) Fingerprint() Fingerprint {
	return Fingerprint{
		Rule:   f.Rule,
		Level:  f.Level.String(),
		Method: validText(f.Endpoint.Method),
		Host:   validText(stableHost(f.Endpoint.Host)),
		Path:   validText(stablePath(f.Endpoint.Path)),
	}
}

// stableHost gives every loopback address one name and no port, since test
// servers take whichever is free.
func stableHost(host string) string {
	if _, isLocal := timeline.LocalPort(host); !isLocal {
		return host
	}
	if name := (&url.URL{Host: host}).Hostname(); strings.HasSuffix(name, ".localhost") {
		return name
	}
	return "localhost"
}

// stablePath treats a masked segment as an id, since a random id may look like
// a secret in one capture and not in the next.
func stablePath(path string) string { return strings.ReplaceAll(path, "/"+redact.Mask, "/{id}") }

// validText makes captured text survive a trip through JSON unchanged.
func validText(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }
