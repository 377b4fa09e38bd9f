package analyze

import (
	"net/netip"
	"strconv"
	"strings"
	"testing"

	"retrylint/provider"
	"retrylint/timeline"
)

func resultOf(settings Settings, exchanges []*timeline.Exchange, notes ...timeline.Note) *Result {
	analyzer := New(nil, provider.NewSet(), settings)
	for _, note := range notes {
		analyzer.Note(note)
	}
	for _, exchange := range exchanges {
		analyzer.Exchange(exchange)
	}
	return analyzer.Finish()
}

func TestAThrottleTestsOnlyAClientThatIsSeenAfterIt(t *testing.T) {
	throttle := func(at float64, target string) *timeline.Exchange {
		return exchangeAt(at, target, 429, "retry-after", "1")
	}
	elsewhere, quota := exchangeAt(0.5, "/b", 200), exchangeAt(0, "/v1/responses", 429, "content-type", "application/json")
	elsewhere.Request.Host, quota.Request.Host = "other.test", "api.openai.com"
	quota.Response.Body.Data = []byte(`{"error": {"type": "insufficient_quota", "code": "insufficient_quota"}}`)
	for name, c := range map[string]struct {
		exchanges []*timeline.Exchange
		want      bool
	}{
		"the last word":         {[]*timeline.Exchange{exchangeAt(0, "/a", 200), throttle(1, "/b")}, false},
		"a last wave":           {[]*timeline.Exchange{throttle(0, "/a"), throttle(0.005, "/b"), throttle(0.012, "/c")}, false},
		"only another host":     {[]*timeline.Exchange{throttle(0, "/a"), elsewhere}, false},
		"a retry":               {[]*timeline.Exchange{throttle(0, "/a"), exchangeAt(1.1, "/a", 200)}, true},
		"a retry, refused":      {[]*timeline.Exchange{throttle(0, "/a"), throttle(1.1, "/a")}, true},
		"the next request":      {[]*timeline.Exchange{throttle(0, "/a"), exchangeAt(1.1, "/b", 200)}, true},
		"stopping at the quota": {[]*timeline.Exchange{quota}, true},
	} {
		if got := resultOf(Settings{}, c.exchanges).Summary.Tested; got != c.want {
			t.Errorf("%s: tested is %v", name, got)
		}
	}
}

// steadyPackets is a throttle that is handled well, and then ten requests a second.
func steadyPackets(count int) []*timeline.Exchange {
	exchanges := []*timeline.Exchange{exchangeAt(0, "/items/0", 429)}
	for i := range count - 1 {
		exchanges = append(exchanges, exchangeAt(1+float64(i)/10, "/items/"+strconv.Itoa(i), 200))
	}
	for i, exchange := range exchanges {
		exchange.Origin.Packet, exchange.Server = i+1, netip.MustParseAddrPort("192.0.2.1:443")
	}
	return exchanges
}

func TestLosingOverOnePercentIsNotClean(t *testing.T) {
	orphans := func(at float64) (notes []timeline.Note) {
		for range 6 {
			notes = append(notes, timeline.Note{Kind: timeline.OrphanResponse, At: exchangeAt(at, "/", 200).Sent})
		}
		return notes
	}
	unanswered := func(at float64) (exchanges []*timeline.Exchange) {
		for i := range 6 {
			exchange := exchangeAt(at, "/items/"+strconv.Itoa(1000+i), 0)
			exchange.Outcome, exchange.Received, exchange.Origin.Packet = timeline.Lost, 0, 1
			exchanges = append(exchanges, exchange)
		}
		return exchanges
	}
	for name, c := range map[string]struct {
		notes     []timeline.Note
		last      []*timeline.Exchange
		unchecked bool
	}{
		"2 entries of 200":         {notes: []timeline.Note{{Kind: timeline.UnreadableEntry, Count: 2}}},
		"3 entries of 201":         {notes: []timeline.Note{{Kind: timeline.UnreadableEntry, Count: 2}, {Kind: timeline.Untimed}}, unchecked: true},
		"gaps":                     {notes: []timeline.Note{{Kind: timeline.LostExchanges, Count: 3}}, unchecked: true},
		"bodies and cancellations": {notes: []timeline.Note{{Kind: timeline.BodyGap, Count: 50}, {Kind: timeline.UnrecordedBody, Count: 50}, {Kind: timeline.CancelledRequest, Count: 50}}},
		"the edges":                {notes: orphans(0.005), last: unanswered(20.6)},
		"responses in mid-capture": {notes: orphans(10), unchecked: true},
		"requests in mid-capture":  {last: unanswered(10), unchecked: true},
		"one request that hung":    {last: unanswered(10)[:3]},
	} {
		why := resultOf(Settings{}, append(steadyPackets(198), c.last...), c.notes...).WhyUnchecked()
		if (why != "") != c.unchecked {
			t.Errorf("%s: %q", name, why)
		}
	}
}

func TestEncryptedTrafficCountsWhereItMayBeInScope(t *testing.T) {
	var scoped Settings
	scoped.InScope = func(host string) bool { return host == "api.test" }
	for _, c := range []struct {
		settings  Settings
		note      timeline.Note
		unchecked bool
	}{
		{Settings{}, timeline.Note{Kind: timeline.NoKeys, Host: "other.test"}, true},
		{Settings{}, timeline.Note{Kind: timeline.Undecryptable, Host: "192.0.2.9:443"}, true},
		{scoped, timeline.Note{Kind: timeline.NoKeys, Host: "other.test"}, false},
		{scoped, timeline.Note{Kind: timeline.KeysNotInLog, Host: "api.test"}, true},
		{scoped, timeline.Note{Kind: timeline.Undecryptable, Host: "192.0.2.9:443"}, false},
		{scoped, timeline.Note{Kind: timeline.Undecryptable, Host: "192.0.2.1:443"}, true},
	} {
		if why := resultOf(c.settings, steadyPackets(5), c.note).WhyUnchecked(); (why != "") != c.unchecked {
			t.Errorf("%+v: %q", c.note, why)
		}
	}
}

func TestRefusedConnectionsAloneAreNotCalledNothing(t *testing.T) {
	result := Result{Findings: make([]Finding, 1)}
	if why := result.WhyUnchecked(); !strings.Contains(why, "refused connections") {
		t.Error(why)
	}
}
