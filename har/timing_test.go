package har

import (
	"fmt"
	"testing"
	"time"

	"retrylint/timeline"
)

var start = timeline.At(time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC))

func TestTimings(t *testing.T) {
	const (
		phases = `"time":127,"timings":{"blocked":1,"dns":2,"connect":12,"ssl":8,"send":16,"wait":32,"receive":64}`
		ok     = `"response":{"status":200},`
		reset  = `"response":{"status":0,"_error":"net::ERR_CONNECTION_RESET"},`
		none   = -1
	)
	for _, test := range []struct {
		name, creator, fields    string
		sent, received, finished float64
	}{
		{"ssl is inside connect", "WebKit Web Inspector", ok + phases, 15, 63, 127},
		{"dns is inside connect too", "WebInspector", ok + phases, 13, 61, 125},
		{"Chrome by its fields", "sanitiser", ok + `"timings":{"dns":2,"connect":12,"wait":1,"_blocked_queueing":0}`, 12, 13, 13},
		{"a connect too short for its dns", "WebInspector", ok + `"timings":{"dns":20,"connect":12,"wait":1}`, 32, 33, 33},
		{"ssl is outside connect", "Firefox", ok + phases, 23, 71, 135},
		{"Firefox by its fields", "", ok + phases + `,"_securityState":"secure"`, 23, 71, 135},
		{"the start is the first byte", "mitmproxy har_dump", ok + phases, 0, 48, 112},
		{"mitmproxy by its fields", "", ok + `"timings":{"connect":300,"ssl":300,"send":1,"wait":2,"receive":4}`, 0, 3, 7},
		{"a name beats the fields", "script", ok + `"timings":{"connect":300,"ssl":200,"send":1,"wait":2,"receive":4}`, 300, 303, 307},
		{"negative phases", "Playwright", ok + `"time":99,"timings":{"blocked":-0.2,"dns":-1,"send":0,"wait":5,"receive":-1}`, 0, 5, 5},
		{"only the total", "Proxyman", ok + `"time":133,"timings":{"connect":1,"send":-1,"wait":-1,"receive":-1}`, 1, 133, 133},
		{"no timings", "Firefox", ok + `"time":null,"timings":{}`, 0, 0, 0},
		{"nanoseconds", "", ok + `"timings":{"dnsNanos":2000000,"waitNanos":500000}`, 2, 2.5, 2.5},
		{"quoted and absurd", "", ok + `"timings":{"blocked":1.7e12,"dns":NaN,"wait":"3"}`, 0, 3, 3},
		{"a failure spent blocked", "WebInspector", reset + `"time":900,"timings":{"blocked":900,"send":0,"wait":0}`, 0, 900, 900},
		{"a failure with a total", "Playwright", reset + `"time":28,"timings":{"send":-1,"wait":-1,"receive":-1}`, 0, 28, 28},
		{"no response", "WebInspector", phases, 13, none, none},
	} {
		creator := fmt.Sprintf(`"creator":{"name":%q}`, test.creator)
		entries := `"entries":[{"startedDateTime":"2026-01-01T00:00:00Z","request":{"method":"GET","url":"http://a/"},` + test.fields + `}]`
		for _, log := range []string{creator + "," + entries, entries + "," + creator} {
			e := mustRead(t, `{"log":{`+log+`}}`).exchanges[0]
			after := func(at timeline.Instant) float64 {
				if at == 0 {
					return none
				}
				return milliseconds(start, at)
			}
			got := [...]float64{after(e.Issued), after(e.Sent), after(e.Received), after(e.Finished)}
			if want := [...]float64{0, test.sent, test.received, test.finished}; got != want {
				t.Errorf("%s: got %v, want %v", test.name, got, want)
			}
		}
	}
}

func TestDates(t *testing.T) {
	quarter := start.Add(250 * time.Millisecond)
	for text, want := range map[string]timeline.Instant{
		"2026-01-01T00:00:00.250Z":            quarter,
		"2026-01-01t00:00:00.25z":             quarter,
		"2026-01-01T05:30:00.2500000+05:30":   quarter,
		"2025-12-31T16:00:00.250-0800":        quarter,
		"2026-01-01T01:00:00,25+01":           quarter,
		"2026-01-01T00:00:00.250":             quarter,
		"2026-01-01 00:00:00.250+00:00":       quarter,
		"1767225600250":                       quarter,
		"1767225600.25":                       quarter,
		"Jan 1, 2026 12:00:00 AM":             start,
		"Jan 1, 2026, 12:00:00\u202fAM":       start,
		"Thu, 01 Jan 2026 00:00:00 GMT":       start,
		"NaN-NaN-NaNTNaN:NaN:NaN.NaN+NaN:NaN": 0,
		"0001-01-01T00:00:00Z":                0,
		"9999-01-01T00:00:00Z":                0,
		"01/02/2026":                          0,
		"":                                    0,
	} {
		if got := parseDate([]byte(text)); got != want {
			t.Errorf("%q: got %v, want %v", text, got.Time(), want.Time())
		}
	}
}
