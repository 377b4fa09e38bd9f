package report

import (
	"fmt"
	"strings"

	"retrylint/timeline"
)

// maxLoopbackNamed keeps a test suite's many short-lived servers to one line.
const maxLoopbackNamed = 8

// guarantees claim no more than each method ensures.
var guarantees = map[timeline.InterceptMethod]string{
	timeline.Seccomp: "every TCP connection from the command's processes to another machine came to the proxy.",
	timeline.Hooks: "Python and Node were redirected where they loaded the hooks. " +
		"Any other client that ignores the proxy variables went unseen, and could reach its server.",
	timeline.Variables: "a client that ignores the proxy variables went unseen, and could reach its server.",
}

func interceptionNotices(i *timeline.Interception) []string {
	if i == nil || i.Method == "" {
		return nil
	}
	notices := []string{"Intercepted with " + string(i.Method) + ": " + guarantees[i.Method]}
	if i.Fallback != "" {
		notices = append(notices, "Could not use seccomp: "+i.Fallback+".")
	}
	list := func(title string, hosts []string) {
		if len(hosts) > 0 {
			notices = append(notices, title+": "+strings.Join(hosts, ", ")+".")
		}
	}
	list("Passed through unread", i.PassedThrough)
	list("Not HTTP, and relayed unread", i.Relayed)
	list("Not HTTP over TCP, and refused", i.Refused)
	local, rest := head(i.Loopback, maxLoopbackNamed)
	if rest > 0 {
		local = append(local[:len(local):len(local)], fmt.Sprint("and ", rest, " more"))
	}
	list("Left alone on loopback, unless --host names them", local)
	return notices
}

type jsonInterception struct {
	Method        timeline.InterceptMethod `json:"method"`
	Fallback      string                   `json:"fallback,omitzero"`
	PassedThrough []string                 `json:"passed_through"`
	Relayed       []string                 `json:"relayed"`
	Refused       []string                 `json:"refused"`
	Loopback      []string                 `json:"loopback"`
}

func newJSONInterception(i *timeline.Interception) *jsonInterception {
	if i == nil || i.Method == "" {
		return nil
	}
	return &jsonInterception{i.Method, inert(i.Fallback), inertAll(i.PassedThrough), inertAll(i.Relayed), inertAll(i.Refused), inertAll(i.Loopback)}
}
