package har

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"testing"

	"encoding/json/jsontext"

	"retrylint/timeline"
)

func checkRoundTrip(t *testing.T, exchanges []*timeline.Exchange) {
	t.Helper()
	var har bytes.Buffer
	w := NewWriter(&har, "test")
	for _, e := range exchanges {
		if err := w.Write(e); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil || !jsontext.Value(har.Bytes()).IsValid() {
		t.Fatalf("invalid JSON (%v):\n%s", err, &har)
	}
	got := mustRead(t, har.String()).exchanges
	if len(got) != len(exchanges) {
		t.Fatalf("got %d exchanges, want %d", len(got), len(exchanges))
	}
	for i, want := range exchanges {
		if got[i].Origin = want.Origin; !reflect.DeepEqual(got[i], want) {
			t.Errorf("got  %+v\nwant %+v", got[i], want)
		}
	}
}

func TestEveryFieldSurvivesWriting(t *testing.T) {
	checkRoundTrip(t, nil)
	checkRoundTrip(t, []*timeline.Exchange{{
		Request: timeline.Request{
			Method: "POST", Scheme: "https", Host: "api.test:8443", Target: "/a?b=1&c", UserInfo: "user",
			Header: timeline.NewHeader("x-a", "\"é\x1b", "x-a", "2"),
			Body:   timeline.Body{Data: []byte{0xff, 0}, Size: 2},
		},
		Response: timeline.Response{
			Status: 429, Header: timeline.NewHeader("retry-after", "1"), Trailer: timeline.NewHeader("grpc-status", "8"),
			Body: timeline.Body{Size: 900, Missing: true},
		},
		Protocol: timeline.HTTP3, Client: "::1", Connection: 443,
		Issued: start + 1, Sent: start + 1_234_567, Received: start + 86_400_123_456_789, Finished: start + 86_400_123_456_790,
		Code:  &timeline.CodeLocation{File: "app.py", Line: 3},
		Saved: []byte(`{"caller":2}`),
	}})
}

func TestEveryOutcomeSurvivesWriting(t *testing.T) {
	request := timeline.Request{Method: "GET", Scheme: "http", Host: "a", Target: "/"}
	ok := timeline.Response{Status: 200}
	sent, end := start+5e6, start+9e6
	checkRoundTrip(t, []*timeline.Exchange{
		{Request: request, Outcome: timeline.Dropped, Issued: start, Sent: sent, Received: end, Finished: end},
		{Request: request, Outcome: timeline.Refused, Issued: start, Sent: sent, Received: sent, Finished: sent},
		{Request: request, Outcome: timeline.Cancelled, Issued: start, Sent: sent, Received: end, Finished: end},
		{Request: request, Outcome: timeline.Cancelled, Issued: start, Sent: sent},
		{Request: request, Outcome: timeline.Lost, Issued: start, Sent: sent},
		{Request: request, Response: ok, Outcome: timeline.Cached, Issued: sent, Sent: sent, Received: sent, Finished: sent},
		{Request: request, Response: ok},
	})
}

func TestWriteErrorIsReported(t *testing.T) {
	reader, closed := io.Pipe()
	reader.Close()
	if err := NewWriter(closed, "test").Close(); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}
