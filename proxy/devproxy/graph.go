package devproxy

import (
	"cmp"
	"math/rand/v2"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"retrylint/provider"
	"retrylint/proxy/fault"
	"retrylint/proxy/mockapi"
)

// graphErrors is GraphRandomErrorPlugin.
type graphErrors struct {
	allowed []int
	rate    float64
	wait    time.Duration
	dice    *rand.Rand
	holds   holds
}

func (l *loader) graphErrors(section string) (fault.Plan, error) {
	settings := struct {
		AllowedErrors       []int
		Rate                float64
		RetryAfterInSeconds int
	}{nil, 50, 5}
	if err := l.section(section, &settings); err != nil {
		return nil, err
	}
	wait := cmp.Or(l.options.Wait, seconds(settings.RetryAfterInSeconds))
	return &graphErrors{settings.AllowedErrors, l.failureRate(settings.Rate), wait, l.dice, l.holds}, nil
}

func (p *graphErrors) Decide(r fault.Request) fault.Decision {
	if len(p.statusesFor(r.Method)) == 0 || p.dice.Float64() >= p.rate {
		return fault.Decision{}
	}
	if len(provider.BatchEntries(r.Request)) > 0 {
		return p.failBatch(r)
	}
	reply, wait := p.fail(r, r.Method, r.Path())
	return fault.Decision{Reply: &reply, Wait: wait}
}

// failBatch fails every item inside a 200, each in a way of its own.
func (p *graphErrors) failBatch(r fault.Request) (decision fault.Decision) {
	reply := mockapi.BatchReply(r.Request, func(entry gjson.Result) mockapi.Reply {
		address, _, _ := strings.Cut(entry.Get("url").Str, "?")
		item, wait := p.fail(r, strings.ToUpper(entry.Get("method").Str), path.Join(path.Dir(r.Path()), address))
		decision.Wait = max(decision.Wait, wait)
		return item
	})
	decision.Reply = &reply
	return decision
}

// fail picks an error for a request or an item, and holds its path after a 429.
func (p *graphErrors) fail(r fault.Request, method, address string) (reply mockapi.Reply, wait time.Duration) {
	statuses := p.statusesFor(method)
	if len(statuses) == 0 {
		statuses = p.statusesFor(r.Method)
	}
	reply = mockapi.GraphError(statuses[p.dice.IntN(len(statuses))])
	if reply.Status != http.StatusTooManyRequests {
		return reply, 0
	}
	reply.Header.Set("Retry-After", fault.Seconds(p.wait))
	p.holds.start(r, address, p.wait)
	return reply, p.wait
}

func (p *graphErrors) statusesFor(method string) []int {
	statuses := []int{429, 500, 502, 503, 504}
	if method == http.MethodPost || method == http.MethodPut || method == http.MethodDelete {
		statuses = append(statuses, http.StatusInsufficientStorage)
	}
	return slices.DeleteFunc(statuses, func(status int) bool {
		return len(p.allowed) > 0 && !slices.Contains(p.allowed, status)
	})
}
