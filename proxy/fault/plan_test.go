package fault

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"retrylint/proxy/mockapi"
	"retrylint/timeline"
)

var start = time.Date(2026, 1, 1, 0, 0, 0, 3e8, time.UTC)

// ask puts "METHOD host/path body" to a plan, and sums up the decision.
func ask(plan Plan, line string, seconds float64) string {
	fields := append(strings.Fields(line), "")
	host, path, _ := strings.Cut(fields[1], "/")
	request := &timeline.Request{
		Method: fields[0], Scheme: "https", Host: host, Target: "/" + path,
		Body: timeline.Body{Data: []byte(fields[2]), Size: int64(len(fields[2]))},
	}
	decision := plan.Decide(Request{
		Request: request, Responder: mockapi.For("", request), Now: start.Add(time.Duration(seconds * 1e9)), Stream: path == "events",
	})
	switch {
	case decision.Drop:
		return "drop"
	case decision.HangUp:
		return "hang up"
	case decision.Lacking != "":
		return "not on " + decision.Lacking
	case decision.Reply == nil:
		return strings.TrimSpace("pass " + decision.Header.Get("RateLimit-Remaining"))
	}
	return strings.TrimSpace(fmt.Sprint(decision.Reply.Status, " ", decision.Reply.Header.Get("Retry-After")))
}

func TestScenarios(t *testing.T) {
	type step struct {
		at            float64
		request, want string
	}
	const get, batch = "GET a.test/users/1", `POST graph.microsoft.com/v1.0/$batch {"requests":[{"id":"1","method":"GET","url":"/me"}]}`
	const twins = "GET a.test/twins"
	const gitHub, stripe, other = "GET api.github.com/user", "GET api.stripe.com/v1/charges", "GET a.test/users/2"
	for name, steps := range map[string][]step{
		"retry-after": {
			{0, get, "429 2"}, {0.01, get, "429 2"}, {1.2, "GET a.test/users/2", "429 1"}, {1.96, get, "pass"}, {9, get, "pass"},
			{0, stripe, "not on stripe"}, {9, "POST a.test/users/1", "429 2"}, {9, "GET b.test/users/1", "429 2"},
		},
		"retry-after-date": {{0, get, "429 Thu, 01 Jan 2026 00:00:03 GMT"}, {1.9, get, "429 Thu, 01 Jan 2026 00:00:03 GMT"}, {2, get, "pass"}},
		"long-wait":        {{0, get, "429 90"}, {60, get, "429 30"}, {90, get, "pass"}},
		"unavailable":      {{0, get, "503 2"}, {0, "POST api.anthropic.com/v1/messages", "529 2"}, {2, get, "pass"}},
		"no-hint": {
			{0, get, "429"}, {0, other, "429"}, {1, get, "429"}, {1, other, "429"}, {3, get, "429"}, {3, other, "429"},
			{70, get, "429"}, {70, get, "pass"}, {70, other, "429"}, {70, other, "pass"}, {70, "GET a.test/users/3", "pass"},
			{0, twins, "429"}, {0, twins, "429"}, {1, twins, "429"}, {1, twins, "429"}, {2, twins, "429"}, {2, twins, "429"},
			{3, twins, "429"}, {3, twins, "429"}, {4, twins, "pass"},
			{0, gitHub, "429"}, {59, gitHub, "429"}, {60, gitHub, "pass"},
		},
		"outage":       {{0, get, "503 1"}, {9999, get, "503 1"}, {0, stripe, "503"}},
		"sustained":    {{0, get, "429 1"}, {9999, get, "429 1"}, {0, stripe, "429"}},
		"reset":        {{0, get, "drop"}, {0, get, "pass"}},
		"unauthorized": {{0, get, "401"}, {9999, get, "401"}},
		"hang-up":      {{0, get, "pass"}, {0, "GET a.test/events", "hang up"}, {9999, "GET a.test/events", "hang up"}},
		"quota":        {{0, get, "429"}, {9999, get, "429"}, {0, gitHub, "not on github"}},
		"rate-limit":   {{0, get, "pass 1"}, {0, "GET a.test/other", "pass 0"}, {1, get, "429 2"}, {1, "GET b.test/", "pass 1"}, {2.7, get, "pass 1"}},
		"redirect":     {{0, get, "307 2"}, {0, get, "pass"}},
		"too-large":    {{0, "PUT a.test/f abcd", "413"}, {9, "PUT a.test/f abcd", "413"}, {9, "PUT a.test/f ab", "pass"}},
		"server-error": {{0, get, "502"}, {0, get, "pass"}},
		"batch":        {{0, get, "pass"}, {0, batch, "200"}, {1, batch, "200"}, {2, batch, "pass"}},
	} {
		scenario, err := ScenarioNamed(name)
		if err != nil {
			t.Fatal(err)
		}
		plan := scenario.Plan(Options{Limit: 2})
		for _, s := range steps {
			if got := ask(plan, s.request, s.at); got != s.want {
				t.Errorf("%s: %s at %v s: got %q, want %q", name, s.request, s.at, got, s.want)
			}
		}
	}
}

func TestRandomFaultsFollowTheSeedAlone(t *testing.T) {
	scenario, _ := ScenarioNamed(Default)
	draw := func(seed uint64, withOtherTraffic bool) (answers string) {
		plan := scenario.Plan(Options{Rate: 0.3, Seed: seed})
		for i := range 1000 {
			answers += ask(plan, "GET a.test/x", float64(10*i))
			if withOtherTraffic {
				ask(plan, "GET a.test/y", float64(10*i))
			}
		}
		return answers
	}
	if first := draw(1, false); first != draw(1, true) || first == draw(2, false) {
		t.Error("the faults do not follow the seed")
	} else if n := strings.Count(first, "429"); n < 250 || n > 350 {
		t.Errorf("%d of 1000 requests failed at a rate of 0.3", n)
	}
}

func TestWindowPresets(t *testing.T) {
	for _, c := range []struct {
		preset, request string
		want            map[int]string
	}{
		{"github-rate-limiting", "GET api.github.com/user", map[int]string{60: "pass", 61: "403"}},
		{"microsoft-graph-rate-limiting", "GET graph.microsoft.com/v1.0/me/drive", map[int]string{31: "pass", 32: "pass 8", 40: "pass 0", 41: "429 21"}},
		{"microsoft-graph-rate-limiting", "GET graph.microsoft.com/v1.0/me", map[int]string{41: "pass"}},
	} {
		preset, err := PresetNamed(c.preset)
		if err != nil {
			t.Fatal(err)
		}
		plan := preset.Plan(Options{})
		for n := 1; n <= 61; n++ {
			if got, want := ask(plan, c.request, 0), c.want[n]; want != "" && got != want {
				t.Errorf("%s, request %d: got %q, want %q", c.request, n, got, want)
			}
		}
	}
}

func TestAnotherPlanStandsInWhereAnAPILacksTheFault(t *testing.T) {
	hinted, _ := ScenarioNamed(Default)
	unhinted, _ := ScenarioNamed(NoHint)
	plan := Or(hinted.Plan(Options{}), unhinted.Plan(Options{}))
	var got []string
	for _, request := range []string{"GET a.test/x", "GET api.stripe.com/v1/charges", "GET api.stripe.com/v1/charges"} {
		got = append(got, ask(plan, request, 0))
	}
	if fmt.Sprintf("%q", got) != `["429 2" "429" "429"]` {
		t.Errorf("got %q", got)
	}
}
