package probe_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"
)

func (j *job) send(method, path, body string) (status int, hint string, answer []byte, err error) {
	request, _ := http.NewRequest(method, j.api+path, bytes.NewReader([]byte(body)))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+j.token)
	response, err := j.transport.RoundTrip(request)
	if err != nil {
		return 0, "", nil, err
	}
	defer response.Body.Close()
	answer, err = io.ReadAll(response.Body)
	return response.StatusCode, response.Header.Get("Retry-After"), answer, err
}

func (j *job) call(method, path, body string) ([]byte, error) {
	limit := map[string]int{"spin": 5, "noise": 5, "twice": 2, "quit": 1}[j.bug]
	if limit == 0 {
		limit = 3
	}
	for attempt := 1; attempt < 100; attempt++ {
		status, hint, answer, err := j.send(method, path, body)
		endless := j.bug == "endless" && method == "PUT" || j.bug == "loop-429" && status == http.StatusTooManyRequests ||
			j.bug == "sign-in-loop" && status == http.StatusUnauthorized
		switch {
		case status == http.StatusOK && attempt > 1 && j.bug == "crash":
			return nil, errors.New("crashed")
		case status == http.StatusOK:
			return answer, err
		case endless && status == http.StatusUnauthorized:
			_ = j.signIn()
			continue
		case status != http.StatusTooManyRequests && status != http.StatusServiceUnavailable,
			attempt >= limit && !endless, j.bug == "swallow" && method == "POST":
			return nil, fmt.Errorf("status %d: %w", status, err)
		case j.bug == "empty":
			body = ""
		}
		wait, fair := j.wait(hint, attempt)
		if !fair {
			return nil, errors.New("the wait is too long")
		}
		time.Sleep(wait)
	}
	return nil, errors.New("gave up at last")
}

func (j *job) wait(hint string, attempt int) (wait time.Duration, fair bool) {
	wait = 200 * time.Millisecond << attempt
	if seconds, err := strconv.Atoi(hint); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(hint); err == nil && j.bug != "no-dates" {
		wait = time.Until(date)
	}
	switch j.bug {
	case "cap":
		return min(wait, 8*time.Second), true
	case "fixed":
		return 3 * time.Second, true
	case "spin", "twice":
		return 0, true
	case "noise":
		// What a busy machine makes of a loop with no sleep.
		return []time.Duration{40, 2}[attempt%2] * time.Millisecond, true
	}
	return wait, wait < time.Minute || j.bug == "patient"
}
