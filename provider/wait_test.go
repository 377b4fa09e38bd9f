package provider

import (
	"testing"
	"time"
)

func TestRetryAfter(t *testing.T) {
	const inTen = "Retry-After: Sat, 02 Jan 2027 12:00:10 GMT"
	for _, c := range []struct {
		fields             string
		source             HintSource
		wait, stated, skew time.Duration
		bad                string
		unconfirmed        bool
	}{
		{fields: "Retry-After: 0", source: RetryAfterSeconds},
		{fields: "Retry-After: 120", source: RetryAfterSeconds, wait: 120 * second, stated: 120 * second},
		{fields: "Retry-After: 1.5", source: RetryAfterSeconds, wait: 1500 * milli, stated: 1500 * milli, bad: "1.5"},
		{fields: "Retry-After: 30,120", source: RetryAfterSeconds, wait: 30 * second, stated: 30 * second, bad: "30,120"},
		{fields: "Retry-After: 9|Retry-After: 3", source: RetryAfterSeconds, wait: 3 * second, stated: 3 * second},
		{fields: inTen + ", 4", source: RetryAfterSeconds, wait: 4 * second, stated: 4 * second, bad: inTen[13:] + ", 4"},
		{fields: "Retry-After: soon", bad: "soon"},
		{fields: "Retry-After: -1", bad: "-1"},
		{fields: "Retry-After: 1e3", bad: "1e3"},
		{fields: "Retry-After: NaN", bad: "NaN"},
		{fields: dateNow + "|" + inTen, source: RetryAfterDate, wait: 9 * second, stated: 10 * second},
		{fields: dateNow + "|Retry-After: Saturday, 02-Jan-27 12:00:10 GMT", source: RetryAfterDate, wait: 9 * second, stated: 10 * second},
		{fields: dateNow + "|Retry-After: Sat Jan  2 12:00:10 2027", source: RetryAfterDate, wait: 9 * second, stated: 10 * second},
		{fields: dateNow + "|Retry-After: 1798891210", source: RetryAfterDate, wait: 9 * second, stated: 10 * second, bad: "1798891210"},
		{fields: dateNow + "|Retry-After: Sat, 02 Jan 2027 11:00:00 GMT", source: RetryAfterDate},
		{fields: inTen, source: RetryAfterDate, wait: 9600 * milli, stated: 9600 * milli, unconfirmed: true},
		// A Date that is a little stale must not lengthen the wait.
		{fields: "Date: Sat, 02 Jan 2027 11:59:59 GMT|" + inTen, source: RetryAfterDate, wait: 9600 * milli, stated: 11 * second},
		{fields: "Date: Sat, 02 Jan 2027 11:59:30 GMT|Age: 30|" + inTen, source: RetryAfterDate, wait: 9 * second, stated: 10 * second},
		{fields: "Date: Sat, 02 Jan 2027 11:55:00 GMT|Retry-After: Sat, 02 Jan 2027 11:55:10 GMT",
			source: RetryAfterDate, wait: 9 * second, stated: 10 * second, skew: -300 * second},
		{fields: "Date: Sat, 02 Jan 2027 12:05:00 GMT|Retry-After: Sat, 02 Jan 2027 12:05:10 GMT",
			source: RetryAfterDate, wait: 9 * second, stated: 10 * second, skew: 300 * second},
	} {
		got := NewSet().Read(exchangeOf(NewSet(), "GET api.test/", "429|"+c.fields)).Signal
		got.Hint.Text = ""
		want := Signal{Kind: Throttled, BadRetryAfter: c.bad, Unconfirmed: c.unconfirmed,
			Hint: Hint{Source: c.source, Wait: c.wait, Stated: c.stated, Skew: c.skew}}
		if got != want {
			t.Errorf("%s:\n got %+v\nwant %+v", c.fields, got, want)
		}
	}
}

func TestDeadlineInABodyCountsFromItsEnd(t *testing.T) {
	exchange := exchangeOf(NewSet(), "POST api.github.com/graphql",
		"200|"+dateNow+`|X-RateLimit-Remaining: 0|X-RateLimit-Reset: 1798891230||{"errors":[{"type":"RATE_LIMITED"}]}`)
	exchange.Finished = exchange.Received.Add(4 * second)
	if wait := NewSet().Read(exchange).Signal.Hint.Wait; wait != 25*second {
		t.Errorf("wait %v, want 25s", wait)
	}
}
