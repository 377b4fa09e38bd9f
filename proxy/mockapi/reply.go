package mockapi

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// injectedID stands wherever an API would put an id of its own.
const injectedID = "retrylint"

// A Reply is a response to be sent. Trailers are in Header, under
// http.TrailerPrefix.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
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

func (r *Reply) setXML(body string) {
	r.Header.Set("Content-Type", "application/xml")
	r.Body = []byte(body)
}

func xmlError(code, message string) string {
	return fmt.Sprintf("<Error><Code>%s</Code><Message>%s</Message></Error>", code, message)
}

func snakeCase(words string) string { return strings.ReplaceAll(strings.ToLower(words), " ", "_") }
