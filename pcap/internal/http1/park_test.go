package http1

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"retrylint/pcap/internal/stream"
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

func TestACrowdOfWaitingRequestsIsDeliveredAsSent(t *testing.T) {
	const count = crowd + maxPhrases
	_, first, got := newHandler()
	shared, handlers := &Shared{}, make([]stream.Handler, count)
	for i := range handlers {
		handlers[i] = New(&stream.Conn{Capture: first.Capture}, shared)
		request := fmt.Sprintf("POST /%d HTTP/1.1\r\nHost: api.test\r\nKey: k%[1]d\r\nContent-Length: 5\r\n\r\n%05[1]d", i)
		handlers[i].Data(stream.Client, []byte(request), stream.Stamp{Time: timeline.Instant(1 + i)})
	}
	if shared.parking.parked != count-crowd {
		t.Errorf("%d requests are parked", shared.parking.parked)
	}
	for i, handler := range handlers {
		if i%2 == 0 {
			handler.Data(stream.Server, []byte("HTTP/1.1 429 No\r\nContent-Length: 0\r\n\r\n"), stream.Stamp{Time: 2 * count})
		} else {
			handler.Flush(stream.Stamp{Time: 2 * count})
		}
	}
	if len(got.exchanges) != count || shared.parking.parked != 0 || shared.parking.waiting != 0 {
		t.Fatalf("got %d exchanges, with %d still parked and %d waiting", len(got.exchanges), shared.parking.parked, shared.parking.waiting)
	}
	for i, e := range got.exchanges {
		r := &e.Request
		got := fmt.Sprintln(r.Method, r.Host, r.Target, r.Header.Get("key"), r.Body.Text(), int64(e.Sent), e.Response.Status)
		if want := fmt.Sprintf("POST api.test /%d k%[1]d %05[1]d %d %d\n", i, 1+i, 429*(1-i%2)); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}
