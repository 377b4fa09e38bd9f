package provider

import (
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"retrylint/timeline"
)

// maxBatchItems is far above the 20 that Graph allows, for other OData APIs.
const maxBatchItems = 1000

// IsBatch reports whether the request is an OData batch.
func IsBatch(request *timeline.Request) bool { return isBatch(request.Method, request.Path()) }

func isBatch(method, path string) bool {
	return method == http.MethodPost && equalsAnyFold(lastSegment(path), "$batch", "%24batch")
}

// batchRequests returns the entries of a JSON batch, or none if its body is
// not all there.
func batchRequests(request *timeline.Request) (entries []gjson.Result, overLimit bool) {
	list := gjson.Get(bodyText(request), "requests")
	if request.Body.Cut || request.Body.Missing || !list.IsArray() {
		return nil, request.Body.Cut
	}
	entries = list.Array()
	return entries[:min(len(entries), maxBatchItems)], len(entries) > maxBatchItems
}

// BatchEntries returns the requests inside a JSON batch, and none for any other request.
func BatchEntries(request *timeline.Request) []gjson.Result {
	if !IsBatch(request) {
		return nil
	}
	entries, _ := batchRequests(request)
	return entries
}

// describeBatch gives a batch the strongest effect among its items.
func describeBatch(batch *timeline.Request, path string) Reading {
	entries, overLimit := batchRequests(batch)
	var reading Reading
	if overLimit {
		reading.Unread = Unread{timeline.OverLimit, "a batch over 16 MiB or 1,000 items"}
	}
	if overLimit || len(entries) == 0 {
		reading.Effect = Opaque // an unread item may write
	}
	root := strings.TrimSuffix(strings.TrimSuffix(path, "/"), lastSegment(path))
	reading.Items = make([]Item, len(entries))
	for i, entry := range entries {
		item := &reading.Items[i]
		item.Method = intern(strings.ToUpper(entry.Get("method").Str))
		item.Target = itemTarget(root, entry.Get("url").Str)
		if body := entry.Get("body"); body.Type != gjson.Null {
			item.Body = []byte(body.Raw)
		}
		item.Signal.Kind, item.Effect = NoAnswer, Opaque
		// Batches do not nest, so an item that claims to be one stays opaque.
		if request := item.request(batch); !isBatch(request.Method, request.Path()) {
			described := describe(request, nil)
			item.Effect, item.Bucket = described.Effect, described.Bucket
		}
		reading.Effect = max(reading.Effect, item.Effect)
	}
	return reading
}

// itemTarget resolves an item's URL, which is relative to the batch's root
// with or without a leading slash.
func itemTarget(root, url string) string {
	if hasPrefixFold(url, "https://") || hasPrefixFold(url, "http://") {
		_, address, _ := strings.Cut(url, "//")
		_, url = cutSegment(address)
		root = "/"
	}
	return strings.Clone(strings.ReplaceAll(root+strings.TrimPrefix(url, "/"), " ", "%20"))
}

// request returns the item as a request of its own.
func (item *Item) request(batch *timeline.Request) *timeline.Request {
	return &timeline.Request{Method: item.Method, Host: batch.Host, Target: item.Target, Body: timeline.Body{Data: item.Body}}
}

// readBatch gives each item its answer, and reports whether the response
// answered items rather than the batch as a whole.
func readBatch(exchange *timeline.Exchange, items []Item) bool {
	response := &exchange.Response
	if response.Status != http.StatusOK && response.Status != http.StatusFailedDependency {
		return false
	}
	replies := map[string]gjson.Result{}
	for reply := range gjson.Get(response.Body.Text(), "responses").Values() {
		// The reply in which a body was cut off may have lost its hint.
		if whole := !response.Body.Cut && !response.Body.Missing; whole || gjson.Valid(reply.Raw) {
			replies[BatchID(reply)] = reply
		}
	}
	entries, _ := batchRequests(&exchange.Request)
	for i, entry := range entries {
		reply := replies[BatchID(entry)]
		if status := int(reply.Get("status").Int()); status >= http.StatusOK && status < 600 {
			items[i].Status = status
			items[i].Signal = itemAnswer(exchange, &items[i], reply).read(nil)
			items[i].Signal.InBody = true
		}
	}
	return len(replies) > 0
}

// BatchID is the id of a batch's entry or reply, in which case does not count.
func BatchID(entry gjson.Result) string { return strings.ToLower(entry.Get("id").String()) }

func itemAnswer(exchange *timeline.Exchange, item *Item, reply gjson.Result) *answer {
	a := blankAnswer(exchange, item.request(&exchange.Request), item.Bucket, item.Status)
	a.clock.startAt(exchange.Finished)
	if item.Status >= http.StatusBadRequest {
		a.setBody(reply.Get("body").Raw)
	}
	for name, value := range reply.Get("headers").All() {
		a.fields = append(a.fields, field{strings.ToLower(name.Str), strings.TrimSpace(value.String())})
	}
	return a
}
