package provider

import (
	"slices"
	"strconv"
	"strings"
	"testing"
)

const bulkOf = "POST a.test/logs/_bulk|Content-Type: application/x-ndjson||"

func bulkReply(statuses ...string) string {
	return `200||{"errors":true,"items":[{"index":{"status":` + strings.Join(statuses, `}},{"index":{"status":`) + `}}]}`
}

func TestBulkItems(t *testing.T) {
	const a, b, c = "{\"index\":{}}\n{\"m\":1}\n", "{\"create\":{\"_id\":\"7\"}}\r\n{\"m\":2}\r\n", "{\"delete\":{\"_id\":\"8\"}}\n"
	for _, row := range []struct {
		name, request, response, want string
		unread                        bool
	}{
		{"healthy", a + c + b, `200||{"took":1,"errors":false}`, "200 writes, 200, 200", false},
		{"one stands for all", a + c + b, bulkReply("201", "429", "429"), "429, 201 writes", false},
		{"twins", a + a, bulkReply("201", "429"), "429 writes", false},
		{"rejected", a + b, bulkReply("400", "201"), "201", false},
		{"refused whole", a, "429", "0 writes", false},
		{"filtered", a + b, bulkReply("429"), "", true},
		{"filtered, with no throttle", a + b, bulkReply("400"), "", false},
		{"too many", strings.Repeat(a, maxBulkItems+1), bulkReply(append(slices.Repeat([]string{"201"}, maxBulkItems), "429")...), "", true},
		{"no bulk", "<a/>", "200", "", false},
	} {
		reading := NewSet().Read(exchangeOf(NewSet(), bulkOf+row.request, row.response))
		var items []string
		for _, item := range reading.Items {
			items = append(items, strconv.Itoa(item.Status)+map[Effect]string{Writes: " writes"}[item.Effect])
		}
		if got := strings.Join(items, ", "); got != row.want || (reading.Unread != Unread{}) != row.unread {
			t.Errorf("%s: got %q and %+v", row.name, got, reading.Unread)
		}
	}
}

func TestBulkThrottledAsAWhole(t *testing.T) {
	checkReadings(t, NewSet(), "Elasticsearch", []reading{
		{name: "request unread", request: bulkOf, response: bulkReply("201", "429"), kind: Throttled, scope: ScopeResource, inBody: true},
		{name: "too many, all throttled", request: bulkOf + strings.Repeat("{\"index\":{}}\n{}\n", maxBulkItems+1),
			response: bulkReply(slices.Repeat([]string{"429"}, maxBulkItems+1)...), kind: Throttled, scope: ScopeResource, inBody: true},
	})
}
