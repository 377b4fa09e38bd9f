package probe

import (
	"slices"
	"time"

	"retrylint/analyze"
	"retrylint/provider"
	"retrylint/proxy/fault"
)

// maxTargets bounds the runs of a scenario, since each endpoint may need its own.
const maxTargets = 8

// A target is an endpoint of the control, as called from one place in the code.
type target struct {
	spot
	name   analyze.Endpoint
	sample fault.Request
	// reachedAfter is how long the control took to get there.
	reachedAfter time.Duration
}

// A trait is a way in which targets differ that suggests other code behind them.
type trait struct {
	kind, value string
	weight      int
}

func (t *target) traits() []trait {
	kind := "call"
	if t.sample.Stream {
		kind = "stream"
	} else if provider.IsBatch(t.sample.Request) {
		kind = "batch"
	}
	return []trait{{"host", t.name.Host, 2}, {"method", t.name.Method, 2}, {"site", t.site, 2}, {"kind", kind, 2}, {"path", leadOf(t.name.Path), 1}}
}

// chooseTargets takes, each time, the one that is least like those it has.
func (c *control) chooseTargets(aim func(fault.Request) bool) {
	var all []*target
	listed := map[spot]bool{}
	for _, r := range c.requests {
		if sample, asked := c.samples[r.spot]; asked && !listed[r.spot] && (aim == nil || aim(sample)) {
			listed[r.spot] = true
			all = append(all, &target{r.spot, r.Endpoint(), sample, r.Sent.Time().Sub(c.started)})
		}
	}
	seen, chosen := map[trait]bool{}, map[*target]bool{}
	novelty := func(t *target) (sum int) {
		if chosen[t] {
			return -1
		}
		for _, trait := range t.traits() {
			if !seen[trait] {
				sum += trait.weight
			}
		}
		return sum
	}
	for range min(maxTargets, len(all)) {
		next := slices.MaxFunc(all, func(a, b *target) int { return novelty(a) - novelty(b) })
		chosen[next] = true
		for _, trait := range next.traits() {
			seen[trait] = true
		}
	}
	for _, t := range all {
		if chosen[t] {
			c.targets = append(c.targets, t)
		} else {
			c.leftOut = append(c.leftOut, t)
		}
	}
}

// targetsOf returns the targets that a scenario applies to, and the dialects that
// lack its fault. Unless it was named, an unknown API is not taken to have a quota.
func (c *control) targetsOf(scenario fault.Scenario, named bool) (targets []*target, lacking []string) {
	for _, t := range c.targets {
		switch decision := scenario.Try(t.sample); {
		case scenario.Name == fault.Quota && !named && t.sample.Responder.IsGeneric():
		case decision.Refuses():
			targets = append(targets, t)
		case decision.Lacking != "" && !slices.Contains(lacking, decision.Lacking):
			lacking = append(lacking, decision.Lacking)
		}
	}
	return targets, lacking
}

// aimedAt finds which of the targets a request stands for, or nil. A call site
// that the control never used, such as that of a retry, counts for its endpoint.
func (c *control) aimedAt(targets []*target, at spot) *target {
	_, known := c.samples[at]
	if i := slices.IndexFunc(targets, func(t *target) bool { return t.spot == at || !known && t.endpoint == at.endpoint }); i >= 0 {
		return targets[i]
	}
	return nil
}

// plan confines a scenario to some targets. A window belongs to a whole host, so
// it takes all that the user has not ruled out.
func (q *inquiry) plan(scenario fault.Scenario, targets []*target) fault.Plan {
	faults := q.Faults
	// With a window of one, any command that makes two requests is tested.
	faults.Limit = max(faults.Limit, 1)
	plan := scenario.Plan(faults)
	return fault.PlanFunc(func(r fault.Request) fault.Decision {
		t := q.control.aimedAt(targets, spotOf(r.Request, r.Code))
		if q.Aim != nil && !q.Aim(r) || t == nil && scenario.Name != fault.RateLimit {
			return fault.Decision{}
		}
		r.Stream = r.Stream || t != nil && t.sample.Stream
		return plan.Decide(r)
	})
}

func namesOf(targets []*target) []analyze.Endpoint {
	var names []analyze.Endpoint
	for _, t := range targets {
		if !slices.Contains(names, t.name) {
			names = append(names, t.name)
		}
	}
	return names
}
