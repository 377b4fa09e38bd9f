package http1

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"retrylint/pcap/internal/stream"
	"retrylint/timeline"
)

// A recorder is a sink, and a policy that keeps every body.
type recorder struct{ exchanges []*timeline.Exchange }

func (r *recorder) Exchange(e *timeline.Exchange) { r.exchanges = append(r.exchanges, e) }
func (r *recorder) Note(timeline.Note)            {}

func (*recorder) RequestBody(*timeline.Request) timeline.BodyPlan {
	return timeline.BodyPlan{Keep: 1 << 20}
}

func (r *recorder) ResponseBody(request *timeline.Request, _ *timeline.Response) timeline.BodyPlan {
	return r.RequestBody(request)
}

func newHandler() (stream.Handler, *stream.Conn, *recorder) {
	r := &recorder{}
	conn := &stream.Conn{Capture: &stream.Capture{Policy: r, Sink: r, Now: timeline.Instant(time.Hour)}}
	return New(conn, &Shared{
		Tunnel: func(*stream.Conn) stream.Handler { return stream.Discard },
		HTTP2: func(conn *stream.Conn, first *timeline.Exchange) stream.Handler {
			conn.Deliver(first)
			return stream.Discard
		},
	}), conn, r
}

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

// randomMessage follows a start line with fields and a body in any legal form.
func randomMessage(random *rand.Rand, startLine string) string {
	eol := pick(random, "\r\n", "\r\n", "\n")
	message := startLine + eol
	for i := range random.IntN(4) {
		message += fmt.Sprint(pick(random, "X-", "x-"), i, pick(random, ":", ": ", ":\t "), pick(random, "", "a", "a: b ", "é", "a"+eol+" \tb"), eol)
	}
	body := pick(random, "", "x", "\r\n\r\n", "GET / HTTP/1.1\r\n\r\n")
	if random.IntN(2) == 0 {
		return fmt.Sprint(message, pick(random, "Content-Length: ", "content-length:0"), len(body), eol, eol, body)
	}
	message += pick(random, "Transfer-Encoding: chunked", "TRANSFER-ENCODING:Chunked") + eol + eol
	for chunk := range slices.Chunk([]byte(body), 1+random.IntN(12)) {
		message += fmt.Sprintf("%X%s\r\n%s\r\n", len(chunk), pick(random, "", ";a=b"), chunk)
	}
	return message + "0\r\n" + pick(random, "", "Sum: 1\r\n") + "\r\n"
}

func ours(header timeline.Header, body timeline.Body) (text string) {
	for name, value := range header.All() {
		if strings.HasPrefix(name, "x-") {
			text += name + "=" + value + ";"
		}
	}
	return text + string(body.Data)
}

func theirs(header http.Header, body io.Reader) (text string) {
	for _, name := range slices.Sorted(maps.Keys(header)) {
		if strings.HasPrefix(name, "X-") {
			text += strings.ToLower(name) + "=" + header.Get(name) + ";"
		}
	}
	data, _ := io.ReadAll(body)
	return text + string(data)
}

func TestAgreesWithNetHTTP(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	const count = 2000
	var sent [2]string
	for range count {
		sent[stream.Client] += randomMessage(random, pick(random, "GET", "POST", "PURGE")+pick(random, " /", " /a%20b?c=d")+" HTTP/1.1")
		sent[stream.Server] += randomMessage(random, "HTTP/1.1 "+pick(random, "200 OK", "429", "503 Not Now"))
	}
	handler, _, got := newHandler()
	for side, text := range sent {
		for text != "" {
			n := min(len(text), 1+random.IntN(1<<random.IntN(9)))
			handler.Data(stream.Side(side), []byte(text[:n]), stream.Stamp{Time: 1})
			text = text[n:]
		}
	}
	if len(got.exchanges) != count {
		t.Fatalf("got %d exchanges", len(got.exchanges))
	}
	requests, responses := bufio.NewReader(strings.NewReader(sent[stream.Client])), bufio.NewReader(strings.NewReader(sent[stream.Server]))
	for _, e := range got.exchanges {
		request, err := http.ReadRequest(requests)
		if err != nil {
			t.Fatal(err)
		}
		response, err := http.ReadResponse(responses, request)
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprint(e.Request.Method, e.Request.Target, ours(e.Request.Header, e.Request.Body), e.Response.Status, ours(e.Response.Header, e.Response.Body))
		want := fmt.Sprint(request.Method, request.RequestURI, theirs(request.Header, request.Body), response.StatusCode, theirs(response.Header, response.Body))
		if _ = response.Body.Close(); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}

// FuzzConnection plays steps parted by "|", each led by a digit that says who
// does what. Whatever they are, every request must be delivered in the end.
func FuzzConnection(f *testing.F) {
	f.Add("0POST / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 3\r\n\r\n|1HTTP/1.1 429 X\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nx|3..|1\r\n0\r\n\r\n|5")
	f.Add("0CONNECT a:1 HTTP/1.1\r\n\r\nx|1HTTP/1.1 407 X\r\nContent-Length: 0\r\n\r\n|2|0GET / HTTP/1.1\n\n|1HTTP/1.1 101 X\nUpgrade: h2c\n\n|6")
	f.Fuzz(func(t *testing.T, script string) {
		handler, conn, _ := newHandler()
		at := stream.Stamp{Time: 1}
		for step := range strings.FieldsFuncSeq(script, func(c rune) bool { return c == '|' }) {
			at.Time = at.Time.Add(15 * time.Millisecond)
			switch from, action := stream.Side(step[0]&1), step[0]>>1&3; action {
			case 0:
				handler.Data(from, []byte(step[1:]), at)
			case 1:
				handler.Gap(from, len(step)-1, at)
			default:
				handler.End(from, stream.Ending(action-2), at)
			}
		}
		if handler.Flush(at); conn.Horizon() != conn.Now.Add(-stream.Jitter) {
			t.Error("something still holds the horizon")
		}
	})
}
