package provider

import (
	"strings"

	"retrylint/timeline"
)

// telegramMethod reads /bot<token>/<method>, under any host.
func telegramMethod(request *timeline.Request) (method string, isTelegram bool) {
	first, rest := cutSegment(request.Path())
	if !strings.HasPrefix(first, "bot") || rest == "" {
		return "", false
	}
	id, _, hasSecret := strings.Cut(unescaped(first[len("bot"):]), ":")
	_, isNumber := parseNumber(id)
	return lastSegment(rest), hasSecret && isNumber || request.Host == "api.telegram.org"
}

func isTelegramRead(method string, request *timeline.Request, query params) bool {
	if !strings.EqualFold(method, "getUpdates") {
		return hasPrefixFold(method, "get")
	}
	// An offset makes the server forget the updates before it.
	confirms := func(offset string) bool { return offset != "" && offset != "0" }
	return isWhole(request.Body) && !query.any("offset", confirms) && !bodyParams(request).any("offset", confirms)
}
