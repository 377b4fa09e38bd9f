package provider

import "time"

const kubernetesFlowField = "x-kubernetes-pf-flowschema-uid"

var kubernetes = dialect{
	name:   "Kubernetes",
	source: "kubernetes/website 0de9a4aa, api-eviction.md; kubernetes/client-go, with_retry.go",
	marks:  []string{kubernetesFlowField},
	shape:  func(a *answer) bool { return a.json.at("kind").Str == "Status" && a.json.at("apiVersion").Exists() },
	scope:  ScopeBucket,
	refine: func(a *answer, signal *Signal) {
		signal.offer(numberHint("retryAfterSeconds", a.json.at("details", "retryAfterSeconds").Raw, time.Second))
		switch {
		case lastSegment(a.request.Path()) == "eviction":
			// A disruption budget refuses one pod, not the client.
			signal.Scope = ScopeResource
		case signal.Kind == Rejected && containsAny(a.json.at("message").Str, "exceeded quota"):
			// A resource quota frees up as other objects go.
			signal.Kind = NotYet
		case a.bucket == "":
			signal.Scope = ScopeEndpoint
		}
	},
}
