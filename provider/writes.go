package provider

import (
	"net/http"
	"slices"
	"strings"

	"retrylint/timeline"
)

// MayWrite reports whether forwarding a request could change something. Its
// doubts go the other way from Effect's, which takes a POST to /query for a
// read: here a wrong guess would send a real write, so only what is known to
// read or to sign in is spared.
func MayWrite(request *timeline.Request) bool {
	params := paramsOf(request.Query())
	switch {
	case overridesMethod(request.Header, params), params.any("query", isMutation):
		return true
	case isReadMethod(request.Method):
		return writesByAddress(request, params)
	case IsSignIn(request):
		return false
	case request.Method != http.MethodPost:
		return true
	case IsBatch(request):
		return !isReadOnlyBatch(request)
	case IsGraphQL(request.Path()):
		return params.namesStoredOperation() || !isReadOnlyGraphQL(request)
	}
	return !isKnownRead(request, params)
}

func isReadMethod(method string) bool {
	return equalsAnyFold(method, http.MethodGet, http.MethodHead, http.MethodOptions, "PROPFIND")
}

// overridesMethod reports whether the request asks to be taken for a write.
// One that asks to be taken for a read is not believed, as a server may ignore that.
func overridesMethod(header timeline.Header, query params) bool {
	isWrite := func(method string) bool { return !isReadMethod(method) }
	for name, value := range header.All() {
		if equalsAnyFold(name, "x-http-method-override", "x-http-method", "x-method-override") && isWrite(value) {
			return true
		}
	}
	for _, name := range []string{"_method", "$httpMethod", "_HttpMethod", "x-http-method-override"} {
		if query.any(name, isWrite) {
			return true
		}
	}
	return false
}

// writesByAddress knows the APIs in which a GET can write.
func writesByAddress(request *timeline.Request, query params) bool {
	if request.Method == http.MethodOptions {
		return false // a preflight has the address of the call that it asks about
	}
	if method, isTelegram := telegramMethod(request); isTelegram {
		return !isTelegramRead(method, request, query)
	}
	if method, isSlack := slackMethod(request); isSlack {
		return !isSlackRead(method)
	}
	if action := query["Action"]; action != nil {
		return slices.ContainsFunc(action, func(name string) bool { return !isAWSRead(name) && !isAWSSignIn(name) })
	}
	for _, name := range []string{"action", "method", "cmd", "command", "op"} {
		if query.any(name, namesWrite) {
			return true
		}
	}
	path := request.Path()
	if IsGraphQL(path) && request.Body.Size > 0 {
		return !isReadOnlyGraphQL(request)
	}
	return strings.HasPrefix(path, "/method/") && namesWrite(lastSegment(path)) || isTrigger(request.Host, path)
}

var writeVerbs = []string{
	"add", "cancel", "create", "delete", "destroy", "disable", "drop", "edit", "enable", "insert", "kill", "move", "patch",
	"post", "publish", "purge", "put", "reboot", "remove", "rename", "reset", "restart", "revoke", "save", "send", "set",
	"start", "stop", "submit", "subscribe", "terminate", "unsubscribe", "update", "upload", "write",
}

// namesWrite reads the verb of an operation such as DELETE, sendMessage or
// photos.delete. "settings" and "posts" have none.
func namesWrite(operation string) bool {
	operation = operation[strings.LastIndexByte(operation, '.')+1:]
	return slices.ContainsFunc(writeVerbs, func(verb string) bool {
		if !hasPrefixFold(operation, verb) {
			return false
		}
		rest := operation[len(verb):]
		return rest == "" || rest[0] < 'a' || rest[0] > 'z'
	})
}

// isTrigger recognises addresses that act when they are fetched: webhooks,
// Jenkins builds and dynamic DNS updates.
func isTrigger(host, path string) bool {
	return equalsAnyFold(host, "hooks.zapier.com", "maker.ifttt.com", "hc-ping.com") || path == "/nic/update" ||
		strings.Contains(path, "/job/") && equalsAnyFold(lastSegment(path), "build", "buildWithParameters")
}

// isKnownRead recognises the POSTs that their protocol defines as reads.
func isKnownRead(request *timeline.Request, query params) bool {
	if method, isTelegram := telegramMethod(request); isTelegram {
		return isTelegramRead(method, request, query)
	}
	if method, isSlack := slackMethod(request); isSlack {
		return isSlackRead(method)
	}
	if operation := awsOperationName(request); operation != "" {
		return isAWSRead(operation)
	}
	switch lastSegment(request.Path()) {
	case "git-upload-pack":
		return request.Header.Get("content-type") == "application/x-git-upload-pack-request"
	case "_search", "_msearch", "_mget", "_count":
		return true
	}
	return false
}

// isReadOnlyBatch holds each item to the test of a request of its own.
func isReadOnlyBatch(batch *timeline.Request) bool {
	body, whole := wholeJSON(batch)
	list, found := soleMember(body, "requests")
	if !whole || !found || !list.IsArray() {
		return false
	}
	for entry := range list.Values() {
		method, hasMethod := soleMember(entry, "method")
		address, hasAddress := soleMember(entry, "url")
		var header timeline.HeaderBuilder
		for _, fields := range members(entry, "headers") {
			for name, value := range fields.All() {
				header.AddString(name.Str, value.String())
			}
		}
		item := timeline.Request{Method: method.Str, Host: batch.Host, Target: itemTarget("/", address.Str), Header: header.Build()}
		if !hasMethod || !hasAddress || !isReadMethod(item.Method) || MayWrite(&item) {
			return false
		}
	}
	return true
}
