package provider

import (
	"strings"
	"testing"
)

const (
	batchRequest = `POST graph.microsoft.com/v1.0/$batch||{"requests":[
		{"id":"A","method":"GET","url":"/me/messages?$filter=a eq 1"},
		{"id":"2","method":"post","url":"me/events","body":{"subject":"x"}},
		{"id":"3","method":"GET","url":"https://graph.microsoft.com/v1.0/me","dependsOn":["A"]},
		{"id":"4","method":"GET","url":"/users"}]}`
	batchResponse = `200||{"responses":[{"id":"3","status":424},{"id":"2","status":201},
		{"id":"a","status":429,"headers":{"retry-AFTER":7},"body":{"error":{"code":"TooManyRequests"}}}]}`
)

func TestBatchItems(t *testing.T) {
	type item struct {
		method, target, body string
		status               int
		kind                 Kind
		effect               Effect
	}
	want := []item{
		{"GET", "/v1.0/me/messages?$filter=a%20eq%201", "", 429, Throttled, Reads},
		{"POST", "/v1.0/me/events", `{"subject":"x"}`, 201, Success, Writes},
		{"GET", "/v1.0/me", "", 424, NotYet, Reads},
		{"GET", "/v1.0/users", "", 0, NoAnswer, Reads},
	}
	for _, outer := range []string{"200", "424"} {
		got := NewSet().Read(exchangeOf(NewSet(), batchRequest, outer+batchResponse[3:]))
		if got.Signal.Kind != Success || got.Effect != Writes || len(got.Items) != len(want) {
			t.Fatalf("outer %s: got %+v", outer, got)
		}
		for i, it := range got.Items {
			if got := (item{it.Method, it.Target, string(it.Body), it.Status, it.Signal.Kind, it.Effect}); got != want[i] {
				t.Errorf("got %+v, want %+v", got, want[i])
			}
		}
		if first := got.Items[0]; first.Signal.Hint.Wait != 7*second || !first.Signal.InBody || first.Bucket != "mailbox me" {
			t.Errorf("got %+v", first)
		}
	}
}

func TestThrottledBatchAnswersNoItem(t *testing.T) {
	got := NewSet().Read(exchangeOf(NewSet(), batchRequest, "429|Retry-After: 2"))
	if got.Signal.Kind != Throttled || len(got.Items) != 4 || got.Items[0].Signal.Kind != NoAnswer {
		t.Errorf("got %+v", got)
	}
}

func TestBatchItemCutOffIsUnanswered(t *testing.T) {
	whole, _, _ := strings.Cut(batchResponse, `"headers"`)
	exchange := exchangeOf(NewSet(), batchRequest, whole)
	exchange.Response.Body.Missing = true
	if items := NewSet().Read(exchange).Items; items[0].Status != 0 || items[1].Status != 201 {
		t.Errorf("got %+v", items)
	}
}

func TestWriteBeyondTheItemLimitIsNotTakenForARead(t *testing.T) {
	reads := strings.Repeat(`{"method":"GET","url":"/me"},`, maxBatchItems)
	request := `POST graph.microsoft.com/v1.0/$batch||{"requests":[` + reads + `{"method":"POST","url":"/me/events"}]}`
	if got := NewSet().Read(exchangeOf(NewSet(), request, "200")).Effect; got != Opaque {
		t.Errorf("got effect %v", got)
	}
}
