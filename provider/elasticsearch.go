package provider

import (
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"retrylint/timeline"
)

// A bulk is read in part, since shippers send many and large ones.
const (
	keepBulk     = 1 << 20
	maxBulkItems = 500
)

// OpenSearch speaks it too.
var elasticsearch = dialect{
	name:   "Elasticsearch",
	source: "go-elasticsearch 8.19.7, esutil/bulk_indexer.go",
	marks:  []string{"x-elastic-product"},
	shape:  func(a *answer) bool { return isBulk(a.request.Method, a.request.Path()) },
	scope:  ScopeResource,
}

func isBulk(method, path string) bool {
	return (method == http.MethodPost || method == http.MethodPut) && strings.HasSuffix(path, "/_bulk")
}

// describeBulk makes an item of each action and the document on the line after it.
func describeBulk(request *timeline.Request, path string) Reading {
	target := strings.TrimSuffix(path, "_bulk") + "_doc"
	reading := Reading{Effect: Repeatable}
	for rest := strings.TrimSpace(bodyText(request)); rest != "" && len(reading.Items) < maxBulkItems; {
		var action, document string
		action, rest, _ = strings.Cut(rest, "\n")
		name, settings := bulkAction(gjson.Parse(action))
		if name != "delete" {
			document, rest, _ = strings.Cut(rest, "\n")
		}
		item := Item{Method: http.MethodPost, Target: target, Effect: Repeatable, Signal: Signal{Kind: NoAnswer}}
		// As a list, it is compared whole: a log line's timestamp is data.
		item.Body = []byte("[" + strings.TrimSpace(action) + "," + strings.TrimSpace(document) + "]")
		switch name {
		case "index", "create":
			if settings.Get("_id").String() == "" {
				item.Effect = Writes
			}
		case "update":
			item.Effect = Opaque
		case "delete":
		default:
			return Reading{Effect: Opaque}
		}
		reading.Items, reading.Effect = append(reading.Items, item), max(reading.Effect, item.Effect)
	}
	if len(reading.Items) == 0 {
		reading.Effect = Opaque
	}
	return reading
}

func bulkAction(line gjson.Result) (name string, settings gjson.Result) {
	for key, value := range line.All() {
		return key.Str, value
	}
	return "", gjson.Result{}
}

// readBulk gives the items their answers, which come in the same order. It
// returns the failure of the whole bulk, if that is all that can be told.
func readBulk(exchange *timeline.Exchange, reading *Reading) innerError {
	body := exchange.Response.Body.Text()
	failed := gjson.Get(body, "errors")
	if failed.Type == gjson.False {
		for i := range reading.Items {
			reading.Items[i].Status, reading.Items[i].Signal = http.StatusOK, Signal{}
		}
		return innerError{}
	}
	replies := gjson.Get(body, "items").Array()
	whole := isWhole(exchange.Response.Body)
	if !whole || !isWhole(exchange.Request.Body) || len(replies) != len(reading.Items) {
		throttled, known := len(gjson.Get(body, "items.#(*.status==429)#").Array()), len(reading.Items)
		reading.Items = nil
		if throttled > 0 && (known == 0 || whole && throttled == len(replies) && throttled >= known) {
			// With no item to tell from another, the bulk is throttled as a whole.
			return innerError{status: http.StatusTooManyRequests, body: "{}"}
		}
		if failed.Bool() && (!whole || throttled > 0) {
			reading.Unread = Unread{timeline.OverLimit, "failed items of a _bulk that is filtered, or over 1 MiB or 500 items"}
		}
		return innerError{}
	}
	for i, reply := range replies {
		_, result := bulkAction(reply)
		item := &reading.Items[i]
		if status := int(result.Get("status").Int()); status >= http.StatusOK && status < 600 {
			item.Status = status
			item.Signal = Signal{Kind: (&answer{status: status}).plainKind(), Dialect: elasticsearch.name, InBody: true}
		}
	}
	reading.Items = withOneFailure(reading.Items)
	return innerError{}
}

// withOneFailure lets the first throttled item stand for all that failed, so
// that one bulk makes one finding. A success is left out too where a failed
// item is its twin, since the twin's retry would pass for a repeat of it.
func withOneFailure(items []Item) []Item {
	failed := map[string]bool{}
	for _, item := range items {
		if item.Signal.Kind != Success {
			failed[view(item.Body)] = true
		}
	}
	var kept []Item
	if i := slices.IndexFunc(items, func(item Item) bool { return item.Signal.Kind == Throttled }); i >= 0 {
		kept = append(kept, items[i])
	}
	return append(kept, slices.DeleteFunc(items, func(item Item) bool { return failed[view(item.Body)] })...)
}
