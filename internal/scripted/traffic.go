package scripted

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"retrylint/timeline"
)

// Epoch is when every scripted capture starts.
var Epoch = time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC)

const latency = 10 * time.Millisecond

// parseLine reads a line of a case in testdata:
//
//	TIMES METHOD [HOST]/PATH | header: value | body=TEXT -> STATUS | header: value | body=TEXT
//
// TIMES are seconds: "0,1,3", or "0..9/0.5" for every half second. STATUS may
// be dropped, refused, lost or cancelled. $T is the time and $N a number that
// differs each time. The request also takes took=SECONDS, lasts=SECONDS for a
// stream that the server ends (or the client, with closes),
// from=ADDRESS, connection=N, h2 and unrecorded=SIZE.
func parseLine(t *testing.T, line string) (exchanges []*timeline.Exchange) {
	t.Helper()
	times, rest, _ := strings.Cut(line, " ")
	for _, at := range parseTimes(t, times) {
		fresh := strings.NewReplacer("$T", strconv.FormatInt(Epoch.Add(at).UnixMilli(), 10), "$N", strconv.FormatInt(at.Milliseconds(), 10))
		request, response, _ := strings.Cut(fresh.Replace(rest), " -> ")
		exchange := &timeline.Exchange{Sent: timeline.At(Epoch.Add(at))}
		exchange.Issued, exchange.Received = exchange.Sent, exchange.Sent.Add(latency)
		parseRequest(t, exchange, request)
		parseResponse(t, exchange, response)
		exchange.Finished = max(exchange.Finished, exchange.Received)
		exchanges = append(exchanges, exchange)
	}
	return exchanges
}

func parseTimes(t *testing.T, text string) (times []time.Duration) {
	for part := range strings.SplitSeq(text, ",") {
		from, rest, isRange := strings.Cut(part, "..")
		if !isRange {
			times = append(times, seconds(t, from))
			continue
		}
		to, step, _ := strings.Cut(rest, "/")
		for at := seconds(t, from); at <= seconds(t, to); at += seconds(t, step) {
			times = append(times, at)
		}
	}
	return times
}

func seconds(t *testing.T, text string) time.Duration {
	d, err := time.ParseDuration(text + "s")
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func number(t *testing.T, text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func parseRequest(t *testing.T, exchange *timeline.Exchange, text string) {
	start, header, body, options := parseMessage(text)
	method, url, _ := strings.Cut(start, " ")
	host, target, _ := strings.Cut(url, "/")
	exchange.Request = timeline.Request{
		Method: method, Scheme: "https", Host: cmp.Or(host, "api.test"), Target: "/" + target, Header: header, Body: body,
	}
	for _, option := range options {
		switch name, value, _ := strings.Cut(option, "="); name {
		case "took":
			exchange.Received = exchange.Sent.Add(seconds(t, value))
		case "lasts":
			exchange.Finished, exchange.Response.Body.End = exchange.Sent.Add(seconds(t, value)), timeline.EndedByServer
		case "closes":
			exchange.Response.Body.End = timeline.EndedByClient
		case "from":
			exchange.Client = value
		case "connection":
			exchange.Connection = uint64(number(t, value))
		case "h2":
			exchange.Protocol = timeline.HTTP2
		case "unrecorded":
			exchange.Request.Body = timeline.Body{Missing: true, Size: int64(number(t, value))}
		default:
			t.Fatalf("unknown option %q", option)
		}
	}
}

func parseResponse(t *testing.T, exchange *timeline.Exchange, text string) {
	date := exchange.Received.Time().Format(http.TimeFormat)
	status, header, body, _ := parseMessage(text + " | Date: " + date)
	outcomes := map[string]timeline.Outcome{"dropped": timeline.Dropped, "refused": timeline.Refused, "lost": timeline.Lost, "cancelled": timeline.Cancelled}
	if exchange.Outcome = outcomes[status]; exchange.Outcome == timeline.Answered {
		body.End = exchange.Response.Body.End
		exchange.Response = timeline.Response{Status: number(t, status), Header: header, Body: body}
	}
}

func parseMessage(text string) (start string, header timeline.Header, body timeline.Body, options []string) {
	parts := strings.Split(text, " | ")
	var fields timeline.HeaderBuilder
	for _, part := range parts[1:] {
		if data, isBody := strings.CutPrefix(part, "body="); isBody {
			body = timeline.Body{Data: []byte(data), Size: int64(len(data))}
		} else if name, value, isField := strings.Cut(part, ": "); isField {
			fields.AddString(name, value)
		} else {
			options = append(options, part)
		}
	}
	if len(body.Data) > 0 && body.Data[0] == '{' {
		fields.AddString("content-type", "application/json")
	}
	return parts[0], fields.Build(), body, options
}
