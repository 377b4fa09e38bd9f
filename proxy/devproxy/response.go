package devproxy

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"retrylint/proxy/fault"
	"retrylint/proxy/mockapi"
)

// A response is a canned reply from an errors or custom-response file.
type response struct {
	StatusCode int
	Headers    []field
	Body       json.RawMessage
}

// prepare checks the response, and replaces a body of "@file" with that file.
func (c *response) prepare(dir string, defaultStatus int) error {
	c.StatusCode = cmp.Or(c.StatusCode, defaultStatus)
	if c.StatusCode < 200 || c.StatusCode > 599 {
		return fmt.Errorf("statusCode %d is not a final HTTP status", c.StatusCode)
	}
	var text string
	if bytes.HasPrefix(c.Body, []byte(`"@`)) && json.Unmarshal(c.Body, &text) == nil {
		var err error
		c.Body, err = os.ReadFile(resolve(dir, text[1:]))
		return err
	}
	return nil
}

// decision fills in each "@dynamic" header with the wait, or with the N of
// "@dynamic=N".
func (c *response) decision(wait time.Duration) fault.Decision {
	var decision fault.Decision
	header := http.Header{}
	for _, f := range c.Headers {
		value := string(f.Value)
		if suffix, dynamic := strings.CutPrefix(value, "@dynamic"); dynamic {
			decision.Wait = wait
			if n, err := strconv.ParseUint(strings.TrimPrefix(suffix, "="), 10, 31); err == nil {
				decision.Wait = time.Duration(n) * time.Second
			}
			value = fault.Seconds(decision.Wait)
		}
		header.Add(f.Name, value)
	}
	decision.Reply = &mockapi.Reply{Status: c.StatusCode, Header: header, Body: c.Body}
	return decision
}

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }
