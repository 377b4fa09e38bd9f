package trial

import (
	"testing"
	"time"

	"retrylint/proxy/fault"
	"retrylint/proxy/mockapi"
	"retrylint/timeline"
)

func TestFirstCountsTheAttemptsOfOneCall(t *testing.T) {
	for name, c := range map[string]struct {
		bodies []string // All but the last are refused.
		want   int
	}{
		"among concurrent calls":  {[]string{"a", "b", "c", "a"}, 2},
		"that changes every time": {[]string{"a1", "a2", "a3"}, 3},
	} {
		var history History
		for i, body := range c.bodies {
			request := &timeline.Request{Method: "POST", Host: "api.test", Target: "/ask", Body: timeline.Body{Data: []byte(body)}}
			var decision fault.Decision
			if i < len(c.bodies)-1 {
				decision.Reply = &mockapi.Reply{}
			}
			history.add(fault.Request{Request: request, Responder: mockapi.For("", request), Now: time.Unix(int64(i), 0)}, decision)
		}
		if got := history.First(); got.Requests != c.want || !got.Passed {
			t.Errorf("a call %s: got %+v, want %d attempts", name, got, c.want)
		}
	}
}
