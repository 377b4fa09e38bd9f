// Package timelinetest builds exchanges for tests from one line of text.
package timelinetest

import (
	"strconv"
	"strings"
	"time"

	"retrylint/timeline"
)

// Now is when every response arrives: 1798891200.4 since 1970.
var Now = time.Date(2027, 1, 2, 12, 0, 0, 400e6, time.UTC)

// Request reads "METHOD host/target|Name: value|Name: value||body". Like the
// readers, it keeps only as much of a body as the policy asks for.
func Request(policy timeline.BodyPolicy, text string) *timeline.Request {
	first, header, body := message(text)
	method, url, _ := strings.Cut(first, " ")
	host, target, _ := strings.Cut(url, "/")
	request := &timeline.Request{Method: method, Scheme: "https", Host: host, Target: "/" + target, Header: header}
	request.Body = record(policy.RequestBody(request), body)
	return request
}

// Exchange reads a request and its response, "STATUS|Name: value||body".
func Exchange(policy timeline.BodyPolicy, request, response string) *timeline.Exchange {
	first, header, body := message(response)
	status, _ := strconv.Atoi(first)
	return Answered(policy, Request(policy, request), timeline.Response{Status: status, Header: header}, body)
}

// Answered joins a request to a response's head and body.
func Answered(policy timeline.BodyPolicy, request *timeline.Request, response timeline.Response, body []byte) *timeline.Exchange {
	response.Body = record(policy.ResponseBody(request, &response), body)
	at := timeline.At(Now)
	return &timeline.Exchange{Request: *request, Response: response, Sent: at.Add(-20 * time.Millisecond), Received: at, Finished: at}
}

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
