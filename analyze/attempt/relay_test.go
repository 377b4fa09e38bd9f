package attempt

import (
	"net/netip"
	"testing"
	"time"

	"retrylint/timeline"
)

func TestFirstLegs(t *testing.T) {
	for name, c := range map[string]struct {
		change func(first, second *timeline.Exchange)
		user   string
		want   bool
	}{
		"a sidecar":                  {change: func(_, _ *timeline.Exchange) {}, want: true},
		"a proxy that names users":   {change: func(_, s *timeline.Exchange) { s.Request.Host = "backend" }, user: "10.0.0.9", want: true},
		"a proxy on its own address": {change: func(f, _ *timeline.Exchange) { f.Server = netip.MustParseAddrPort("10.0.0.1:80") }, want: true},
		"two calls to one server":    {change: func(f, s *timeline.Exchange) { s.Server = f.Server }},
		"two calls to two replicas":  {change: func(f, _ *timeline.Exchange) { f.Server = netip.MustParseAddrPort("10.0.0.3:80") }},
		"two local services":         {change: func(_, s *timeline.Exchange) { s.Request.Host = "other" }},
		"another answer":             {change: func(_, s *timeline.Exchange) { s.Response.Status = 200 }},
		"an earlier request":         {change: func(f, s *timeline.Exchange) { s.Sent = f.Sent - 1 }},
		"a much later answer":        {change: func(f, _ *timeline.Exchange) { f.Received = now.Add(time.Second) }},
	} {
		first, second := exchangeOf("GET /a"), exchangeOf("GET /a")
		first.Server, first.Received = netip.MustParseAddrPort("127.0.0.1:8000"), now.Add(9*time.Millisecond)
		second.Server, second.Client = netip.MustParseAddrPort("10.0.0.2:80"), "10.0.0.1"
		second.Sent, second.Received = now.Add(time.Millisecond), now.Add(8*time.Millisecond)
		c.change(first, second)
		var seen relays
		if seen.isFirstLeg(second, c.user) || seen.isFirstLeg(first, "") != c.want {
			t.Errorf("%s: want %t", name, c.want)
		}
	}
}
