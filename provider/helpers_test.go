package provider

import (
	"testing"
	"time"

	"retrylint/timeline"
	"retrylint/timeline/timelinetest"
)

const (
	dateNow = "Date: Sat, 02 Jan 2027 12:00:00 GMT"
	second  = time.Second
	milli   = time.Millisecond
)

func requestOf(text string) *timeline.Request { return timelinetest.Request(NewSet(), text) }

func exchangeOf(set *Set, request, response string) *timeline.Exchange {
	return timelinetest.Exchange(set, request, response)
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
