package provider

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"retrylint/timeline"
)

// now is when every test response arrives: 1798891200.4 since 1970.
var now = time.Date(2027, 1, 2, 12, 0, 0, 400e6, time.UTC)

const (
	dateNow = "Date: Sat, 02 Jan 2027 12:00:00 GMT"
	second  = time.Second
	milli   = time.Millisecond
)

// message splits "first line|Name: value|Name: value||body".
func message(text string) (first string, header timeline.Header, body []byte) {
	head, rest, _ := strings.Cut(text, "||")
	lines := strings.Split(head, "|")
	var fields timeline.HeaderBuilder
	for _, line := range lines[1:] {
		name, value, _ := strings.Cut(line, ":")
		fields.AddString(name, value)
	}
	return lines[0], fields.Build(), []byte(rest)
}

func record(plan timeline.BodyPlan, data []byte) timeline.Body {
	var recorder timeline.BodyRecorder
	recorder.Start(plan, "")
	_, _ = recorder.Write(data)
	return recorder.Finish()
}

// requestOf reads "METHOD host/target|fields||body".
func requestOf(text string) *timeline.Request {
	first, header, body := message(text)
	method, url, _ := strings.Cut(first, " ")
	host, target, _ := strings.Cut(url, "/")
	request := &timeline.Request{Method: method, Scheme: "https", Host: host, Target: "/" + target, Header: header}
	request.Body = record(NewSet().RequestBody(request), body)
	return request
}

// exchangeOf keeps only what the body policy asks for, as the readers do.
func exchangeOf(set *Set, request, response string) *timeline.Exchange {
	first, header, body := message(response)
	status, _ := strconv.Atoi(first)
	return answered(set, requestOf(request), timeline.Response{Status: status, Header: header}, body)
}

func answered(set *Set, request *timeline.Request, response timeline.Response, body []byte) *timeline.Exchange {
	response.Body = record(set.ResponseBody(request, &response), body)
	at := timeline.At(now)
	return &timeline.Exchange{Request: *request, Response: response, Sent: at.Add(-20 * milli), Received: at, Finished: at}
}

// A reading is one row of a table: an exchange and the signal that it must give.
type reading struct {
	name, request, response string
	kind                    Kind
	scope                   Scope
	source                  HintSource
	wait                    time.Duration
	unconfirmed, inBody     bool
}

func checkReadings(t *testing.T, set *Set, dialect string, rows []reading) {
	t.Helper()
	for _, want := range rows {
		t.Run(want.name, func(t *testing.T) {
			s := set.Read(exchangeOf(set, want.request, want.response)).Signal
			got := reading{want.name, want.request, want.response, s.Kind, s.Scope, s.Hint.Source, s.Hint.Wait, s.Unconfirmed, s.InBody}
			if got != want {
				t.Errorf("got %+v\nwant kind %d, scope %d, source %d, wait %v, unconfirmed %t, in body %t",
					s, want.kind, want.scope, want.source, want.wait, want.unconfirmed, want.inBody)
			}
			if s.Kind.IsThrottle() && s.Dialect != dialect {
				t.Errorf("dialect %q, want %q", s.Dialect, dialect)
			}
		})
	}
}
