package har

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"retrylint/har/internal/jsonscan"
	"retrylint/timeline"
)

func TestOutcomes(t *testing.T) {
	for fields, want := range map[string]timeline.Outcome{
		`"response":{"status":"429","_error":"net::ERR_ABORTED"}`:                                                timeline.Answered,
		`"response":{"status":200},"_fetchType":"Network Load","_fromCache":false,"cache":{"afterRequest":null}`: timeline.Answered,
		`"response":{"status":200,"_fetchedViaServiceWorker":true,"_serviceWorkerResponseSource":"network"}`:     timeline.Answered,
		`"response":{"status":200},"cache":{"afterRequest":{}},"time":40`:                                        timeline.Answered,
		`"response":{"status":200},"cache":{"afterRequest":{}},"time":0`:                                         timeline.Cached,
		`"response":{"status":200},"_fromCache":"disk"`:                                                          timeline.Cached,
		`"response":{"status":200},"_fetchType":"Memory Cache"`:                                                  timeline.Cached,
		`"response":{"status":200,"_fetchedViaServiceWorker":true}`:                                              timeline.Cached,
		`"response":{"status":0,"_error":"net::ERR_BLOCKED_BY_CLIENT"}`:                                          timeline.Cancelled,
		`"response":{"status":0,"_error":"Client disconnected."}`:                                                timeline.Cancelled,
		`"response":{"status":-1},"_wasAborted":true`:                                                            timeline.Cancelled,
		`"response":{"status":-1,"_failureText":"net::ERR_EMPTY_RESPONSE"}`:                                      timeline.Dropped,
		`"response":{"status":0,"_error":"net::ERR_CONNECTION_ABORTED"}`:                                         timeline.Dropped,
		`"response":{"status":0,"_error":"server closed connection"}`:                                            timeline.Dropped,
		`"response":{"status":0,"_error":{"code":"ECONNRESET"}}`:                                                 timeline.Dropped,
		`"response":{"status":0,"_error":"[Errno 60] Connect call failed"}`:                                      timeline.Refused,
		`"response":{"status":0,"_error":"net::ERR_NAME_NOT_RESOLVED"}`:                                          timeline.Refused,
		`"response":{"status":0,"_error":null}`:                                                                  timeline.Lost,
		`"response":null`:                                                                                        timeline.Lost,
	} {
		if got := readOne(t, `{"request":{"method":"GET","url":"http://a/"},`+fields+`}`).Outcome; got != want {
			t.Errorf("%s: got outcome %d, want %d", fields, got, want)
		}
	}
}

func TestURLs(t *testing.T) {
	for request, want := range map[string]timeline.Request{
		`"method":"get","url":"HTTPS://u:p@ss@API.test:443/A%zz?b=@#c"`: {
			Method: "GET", Scheme: "https", Host: "api.test", Target: "/A%zz?b=@", UserInfo: "u:p@ss",
		},
		`"url":"http:\/\/[::1]:8080?a\u0026b"`:    {Method: "GET", Scheme: "http", Host: "[::1]:8080", Target: "/?a&b"},
		`"url":"http://a"`:                        {Method: "GET", Scheme: "http", Host: "a", Target: "/"},
		`"method":"CONNECT","url":"api.test:443"`: {Method: "CONNECT", Scheme: "https", Host: "api.test"},
	} {
		if got := readOne(t, with(`"request":{`+request+`}`)).Request; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", request, got, want)
		}
	}
}

func TestHeaders(t *testing.T) {
	want := timeline.NewHeader("retry-after", "2", "vary", "a, b")
	for _, headers := range []string{
		`[{"name":":status","value":"429"},{"value":2,"name":"RETRY-AFTER"},null,{"name":"HTTP/1.1 200 OK"},{"name":"Vary","value":["a","b"]}]`,
		`{"Retry-After":" 2","vary":"a, b"}`,
	} {
		if got := readOne(t, with(`"response":{"headers":`+headers+`}`)).Response.Header; got != want {
			t.Errorf("%s: got %v", headers, got)
		}
	}
}

func TestProtocols(t *testing.T) {
	for version, want := range map[string]timeline.Protocol{
		"": timeline.HTTP1, "unknown": timeline.HTTP1, "http/1.0": timeline.HTTP1,
		"h2": timeline.HTTP2, "http/2.0": timeline.HTTP2, "HTTP/2": timeline.HTTP2, "h3-29": timeline.HTTP3, "HTTP/3": timeline.HTTP3,
	} {
		if got := readOne(t, with(`"response":{"httpVersion":"`+version+`"},"request":{"httpVersion":"HTTP/1.1"}`)).Protocol; got != want {
			t.Errorf("%q: got %v, want %v", version, got, want)
		}
	}
}

func TestServerPortIsNoConnection(t *testing.T) {
	for fields, want := range map[string]uint64{
		`"connection":"687"`: 687,
		`"connection":"443"`: 0,
		`"connection":"8443","request":{"url":"https://a:8443/"}`: 0,
		`"connection":"443","_connectionId":"80"`:                 80,
	} {
		if got := readOne(t, with(fields)).Connection; got != want {
			t.Errorf("%s: got %d, want %d", fields, got, want)
		}
	}
}

func TestInitiatorPrefersOwnCode(t *testing.T) {
	const library, own = `{"url":"http://a/node_modules/axios.js","lineNumber":0}`, `{"url":"http://a/app.js","lineNumber":9,"columnNumber":4}`
	for initiator, want := range map[string]*timeline.CodeLocation{
		`"parser"`:                                   nil,
		`{"stack":{"callFrames":[{"url":""}]}}`:      nil,
		`{"stack":{"callFrames":[` + library + `]}}`: {File: "http://a/node_modules/axios.js", Line: 1},
		`{"stack":{"callFrames":[` + library + `,` + own + `,{"url":"outer.js"}]}}`:        {File: "http://a/app.js", Line: 10, Column: 5},
		`{"stack":{"parent":{"callFrames":[` + own + `]},"callFrames":[` + library + `]}}`: {File: "http://a/app.js", Line: 10, Column: 5},
	} {
		if got := readOne(t, with(`"_initiator":`+initiator)).Code; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", initiator, got, want)
		}
	}
}

type bodyWant struct {
	data    string
	missing bool
}

func TestRequestBodies(t *testing.T) {
	for request, want := range map[string]bodyWant{
		`"postData":{"text":"{\"a\":1}","params":[{"name":"ignored"}]}`:                      {data: `{"a":1}`},
		`"postData":{"text":{"a":"\n"}}`:                                                     {data: `{"a":"\n"}`},
		`"postData":{"text":"","params":[{"name":"a","value":"1&2"},{"name":"b"}]}`:          {data: "a=1%262&b="},
		`"postData":{"params":[{"name":"f","fileName":"a.png"}]}`:                            {data: "f=a.png", missing: true},
		`"postData":{"text":"a"},"headers":{"content-length":9}`:                             {data: "a"},
		`"postData":{"text":"a"},"headers":{"content-length":9,"content-type":"multipart/"}`: {data: "a", missing: true},
		`"bodySize":12`: {missing: true},
		`"bodySize":-1`: {missing: true},
		`"bodySize":0,"headers":{"content-length":9}`:  {missing: true},
		`"bodySize":-1,"headers":{"content-length":0}`: {},
		`"bodySize":0,"postData":{"text":null}`:        {},
		`"bodySize":-1,"method":"GET"`:                 {},
	} {
		body := readOne(t, with(`"request":{"method":"POST",`+request+`}`)).Request.Body
		if got := (bodyWant{string(body.Data), body.Missing}); got != want {
			t.Errorf("%s: got %+v, want %+v", request, got, want)
		}
	}
}

func TestResponseBodies(t *testing.T) {
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	fmt.Fprint(zipper, "slow down")
	zipper.Close()
	first, second := zipped.Bytes()[:10], zipped.Bytes()[10:]
	encode := base64.StdEncoding.EncodeToString

	for content, want := range map[string]bodyWant{
		`"text":"slow down"`:                        {data: "slow down"},
		`"text":"c2xvdyBkb3du","encoding":"base64"`: {data: "slow down"},
		`"text":"{slow, down}","encoding":"base64"`: {data: "{slow, down}"},
		fmt.Sprintf(`"text":"[\"%s\",\"%s\"]","encoding":"base64"`, encode(first), encode(second)): {data: "slow down"},
		fmt.Sprintf(`"text":"[\"%x\",\"%x\"]","_isBinary":true`, first, second):                    {data: "slow down"},
		`"size":9`:  {missing: true},
		`"size":-1`: {missing: true},
		`"size":0`:  {},
	} {
		body := readOne(t, with(`"response":{"content":{`+content+`},"headers":{"Content-Encoding":"gzip"}}`)).Response.Body
		if got := (bodyWant{string(body.Data), body.Missing}); got != want {
			t.Errorf("%s: got %+v, want %+v", content, got, want)
		}
	}
}

func TestHugeBodyCostsOnlyItself(t *testing.T) {
	c := mustRead(t, logOf(with(`"request":{"postData":{"text":"`+strings.Repeat("x", jsonscan.MaxValue)+`"}}`), plainEntry))
	if len(c.exchanges) != 2 || !c.exchanges[0].Request.Body.Missing || c.exchanges[1].Request.Body.Missing {
		t.Fatalf("got %d exchanges, or the wrong one lacks its body", len(c.exchanges))
	}
	if len(c.notes) != 1 || c.notes[0].Kind != timeline.OverLimit {
		t.Errorf("got the notes %+v", c.notes)
	}
}

func TestOnlyTheKeptEndIsDecoded(t *testing.T) {
	const escaped, plain = `\\\\\u0001\ud83d\ude00\"\u0002`, "\\\\\x01\U0001F600\"\x02"
	text := strings.Repeat(plain, 100)
	for keep := 1; keep < 50; keep++ {
		for tail, want := range map[bool]string{false: text[:keep], true: text[len(text)-keep:]} {
			c := content{raw: []byte(`"` + strings.Repeat(escaped, 100) + `"`), size: int64(len(text))}
			body := c.record(timeline.Header{}, timeline.BodyPlan{Keep: keep, Tail: tail})
			if string(body.Data) != want || !body.Cut || body.Missing || body.Size != c.size {
				t.Errorf("keeping %d, tail %v: got %+v, want %q", keep, tail, body, want)
			}
		}
	}
}
