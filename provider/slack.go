package provider

import (
	"strings"

	"github.com/tidwall/gjson"

	"retrylint/timeline"
)

// slackPost is the one method that is limited for each channel.
const slackPost = "/api/chat.postMessage"

var slack = dialect{
	name:   "Slack",
	source: "api.slack.com/apis/rate-limits; @slack/web-api 8.8.0",
	hosts:  []string{"slack.com", ".slack.com"},
	marks:  []string{"x-slack-req-id"},
	shape:  func(a *answer) bool { return a.json.at("error").Str == "ratelimited" && a.json.at("ok").Exists() },
	// Each API method is a path, and has its own limit.
	scope: ScopeResource,
	refine: func(a *answer, signal *Signal) {
		if a.bucket != "" {
			signal.Scope = ScopeBucket
		}
	},
}

// slackChannel reads the channel from a JSON or form body.
func slackChannel(body string) string {
	for pair := range strings.SplitSeq(body, "&") {
		if channel, found := strings.CutPrefix(pair, "channel="); found {
			return channel
		}
	}
	return gjson.Get(body, "channel").Str
}

// NamesByTime reports whether a request goes to one of Slack's methods whose
// timestamp is the id of a message.
func NamesByTime(target string) bool {
	method, isAPI := strings.CutPrefix(target, "/api/")
	if !isAPI {
		return false
	}
	switch family, _, _ := strings.Cut(method, "."); family {
	case "chat", "conversations", "pins", "reactions", "stars":
		return family != method
	}
	return false
}

// slackMethod reads /api/<family>.<verb>, at Slack or at a stand-in for it.
func slackMethod(request *timeline.Request) (method string, isSlack bool) {
	method, isAPI := strings.CutPrefix(request.Path(), "/api/")
	if !isAPI || !strings.Contains(method, ".") || strings.Contains(method, "/") {
		return "", false
	}
	return method, isSlackRequest(request) || NamesByTime(request.Target) && !strings.HasSuffix(method, ".json")
}

func isSlackRead(method string) bool {
	family, _, _ := strings.Cut(method, ".")
	verb := method[strings.LastIndexByte(method, '.')+1:]
	return family == "search" || equalsAnyFold(verb, "get", "getPermalink", "getPresence", "list", "info", "history", "replies",
		"members", "conversations", "lookupByEmail", "identity", "test")
}

func isSlackRequest(request *timeline.Request) bool {
	return slack.serves(request.Host) || containsAny(request.Header.Get("user-agent"), "@slack:", "slackclient/")
}
