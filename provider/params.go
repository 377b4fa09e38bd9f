package provider

import (
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"retrylint/timeline"
)

// params are the pairs of a query or a form, decoded.
type params map[string][]string

// paramsOf keeps the pairs that net/url would drop as malformed, since a
// server may read them.
func paramsOf(encoded string) params {
	pairs := params{}
	for pair := range strings.SplitSeq(encoded, "&") {
		if name, value, found := strings.Cut(pair, "="); found {
			name = unescaped(name)
			pairs[name] = append(pairs[name], unescaped(value))
		}
	}
	return pairs
}

func unescaped(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

// any reports whether a value under the name, in any case, passes the test.
func (p params) any(name string, test func(string) bool) bool {
	for key, values := range p {
		if strings.EqualFold(key, name) && slices.ContainsFunc(values, test) {
			return true
		}
	}
	return false
}

func (p params) has(name string) bool { return p.any(name, func(string) bool { return true }) }

// bodyText is the kept part of a request's body, without a byte order mark.
func bodyText(request *timeline.Request) string {
	return strings.TrimPrefix(request.Body.Text(), byteOrderMark)
}

func isWhole(body timeline.Body) bool { return !body.Missing && !body.Cut }

// wholeJSON returns a body that is all there, and is one JSON value.
func wholeJSON(request *timeline.Request) (gjson.Result, bool) {
	text := bodyText(request)
	if !isWhole(request.Body) || !gjson.Valid(text) {
		return gjson.Result{}, false
	}
	return gjson.Parse(text), true
}

// bodyParams reads a form, or the top level of a JSON object.
func bodyParams(request *timeline.Request) params {
	text := strings.TrimSpace(bodyText(request))
	if !strings.HasPrefix(text, "{") {
		return paramsOf(text)
	}
	pairs := params{}
	for name, value := range gjson.Parse(text).All() {
		pairs[name.Str] = append(pairs[name.Str], value.String())
	}
	return pairs
}

// members returns every value under a name. Servers differ on which of two
// counts, and on whether case matters.
func members(object gjson.Result, name string) (values []gjson.Result) {
	for key, value := range object.All() {
		if strings.EqualFold(key.Str, name) {
			values = append(values, value)
		}
	}
	return values
}

func soleMember(object gjson.Result, name string) (value gjson.Result, found bool) {
	if values := members(object, name); len(values) == 1 {
		return values[0], true
	}
	return gjson.Result{}, false
}

const byteOrderMark = "\ufeff"
