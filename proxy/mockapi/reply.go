package mockapi

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// injectedID stands wherever an API would put an id of its own.
const injectedID = "retrylint"

func (r Refusal) hinted() bool { return r.Wait > 0 && r.Kind != OutOfQuota && r.Kind != BadGateway }

// seconds is the wait, rounded up so that a client that obeys is never early.
func (r Refusal) seconds() string {
	return strconv.FormatInt(int64((r.Wait+time.Second-1)/time.Second), 10)
}

func (r Refusal) milliseconds() string {
	return strconv.FormatInt((r.Wait + time.Millisecond - 1).Milliseconds(), 10)
}

// deadline is the end of the wait, rounded up to a second.
func (r Refusal) deadline() time.Time {
	return r.Now.Add(r.Wait + time.Second - 1).Truncate(time.Second).UTC()
}

func (r Refusal) retryAfter() string {
	if r.AsDate {
		return r.deadline().Format(http.TimeFormat)
	}
	return r.seconds()
}

// count sets a window's limit and remaining fields. The pattern has a %s for
// those words.
func (r Refusal) count(header http.Header, pattern, reset string) {
	header.Set(fmt.Sprintf(pattern, "limit"), strconv.Itoa(r.Limit))
	header.Set(fmt.Sprintf(pattern, "remaining"), strconv.Itoa(r.Remaining))
	header.Set(fmt.Sprintf(pattern, "reset"), reset)
}

func jsonReply(status int, body string) Reply {
	return Reply{Status: status, Header: http.Header{"Content-Type": {"application/json"}}, Body: []byte(body)}
}

// fill puts strings into a JSON template, each in quotes in place of a %s.
func fill(template string, values ...string) string {
	quoted := make([]any, len(values))
	for i, value := range values {
		quoted[i] = gjson.AppendJSONString(nil, value)
	}
	return fmt.Sprintf(template, quoted...)
}

func (r *Reply) setBody(template string, values ...string) {
	r.Body = []byte(fill(template, values...))
}

// streamReply sends each JSON value as an event, named by its type if it has one.
func streamReply(events ...string) Reply {
	var body strings.Builder
	for _, data := range events {
		if name := gjson.Get(data, "type").Str; name != "" {
			fmt.Fprintf(&body, "event: %s\n", name)
		}
		fmt.Fprintf(&body, "data: %s\n\n", data)
	}
	return Reply{Status: http.StatusOK, Header: http.Header{"Content-Type": {"text/event-stream"}}, Body: []byte(body.String())}
}
