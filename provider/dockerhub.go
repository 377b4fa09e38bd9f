package provider

import "strings"

// dockerPulls is the bucket of manifest GETs, the only requests that count as pulls.
const dockerPulls = "pulls"

var dockerHub = dialect{
	name:   "Docker Hub",
	source: "docker/docs, docker-hub/usage",
	hosts:  []string{"registry-1.docker.io", "index.docker.io"},
	marks:  []string{"docker-ratelimit-source"},
	shape:  isPullLimit,
	refine: func(a *answer, signal *Signal) {
		// The window is six hours, longer than any retry loop should last.
		if signal.Kind == Throttled && signal.Hint.Source == NoHint && isPullLimit(a) {
			signal.stop("pull limit reached", ScopeBucket)
		}
	},
}

func isPullLimit(a *answer) bool { return strings.Contains(a.body, "pull rate limit") }
