package http1

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"retrylint/timeline"
)

func TestParkedRequestsComeBackWhole(t *testing.T) {
	request := func(n int) timeline.Request {
		r := timeline.Request{
			Method: "POST", Scheme: "https", Host: "api.test", Target: fmt.Sprint("/items/", n), UserInfo: "me:pw",
			Header: timeline.NewHeader("accept", "*/*", "empty", "", "trace", fmt.Sprint(n), "long", strings.Repeat("x", maxPhrase+n%2)),
		}
		if n%3 == 0 {
			r.Body = timeline.Body{Data: []byte{0, byte(n)}, Size: 2}
		}
		return r
	}
	p := parking{waiting: crowd + 1}
	packed := make([]string, maxPhrases)
	for n := range packed {
		packed[n] = p.park(new(request(n)))
	}
	if size := len(packed[len(packed)-2]); size > 60 {
		t.Errorf("a request much like the others takes %d bytes", size)
	}
	for n, text := range packed {
		var got timeline.Request
		if p.restore(text, &got, &timeline.HeaderBuilder{}); !reflect.DeepEqual(got, request(n)) {
			t.Fatalf("request %d came back as %+v", n, got)
		}
	}
	if p.phrases != nil {
		t.Error("the phrases outlive the last parked request")
	}
}

func TestOnlyWholeRequestsInACrowdAreParked(t *testing.T) {
	if packed := (&parking{waiting: crowd}).park(&timeline.Request{Method: "GET"}); packed != "" {
		t.Error("parked without a crowd")
	}
	for _, body := range []timeline.Body{{Cut: true}, {Missing: true}, {Data: []byte("unzipped"), Size: 3}} {
		if packed := (&parking{waiting: crowd + 1}).park(&timeline.Request{Method: "POST", Body: body}); packed != "" {
			t.Errorf("parked a request with the body %+v", body)
		}
	}
}
