package attempt

import (
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"retrylint/provider"
	"retrylint/timeline"
)

// regroupTime is how long after a failure its items are looked for in larger requests.
const regroupTime = 10 * time.Minute

// batchers recognises the retry that carries a failed request's items and more,
// as an exporter sends it, and makes it the same request.
type batchers struct {
	// watched says until when a caller's route has failed loads. Only its
	// requests are taken apart, so healthy traffic pays nothing.
	watched recent[timeline.Instant]
	// failed holds each failed load by its envelope and its last item.
	failed recent[*load]
}

// A load is a body taken apart into digests.
type load struct {
	// envelope is all but the items, which are sorted.
	envelope uint64
	items    []uint64
	last     uint64
	request  uint64
}

func (b *batchers) follow(facts *Facts, exchange *timeline.Exchange, id *identity) {
	route := Mix(facts.Caller, facts.Route)
	kind := facts.Signal.Kind
	failed := kind == provider.Throttled || kind == provider.ServerError || kind == provider.NoAnswer
	if !failed && b.watched.get(route) < exchange.Sent || exchange.Request.Body.Cut {
		return
	}
	carried := id.unpack(&exchange.Request.Body)
	if carried == nil {
		return
	}
	carried.envelope += route
	for _, item := range carried.items {
		key := Mix(carried.envelope, item)
		if earlier := b.failed.get(key); earlier != nil && carried.holds(earlier) {
			facts.Request = earlier.request
			b.failed.put(key, nil)
			break
		}
	}
	if failed {
		carried.request = facts.Request
		b.failed.put(Mix(carried.envelope, carried.last), carried)
		b.watched.put(route, exchange.Sent.Add(facts.Signal.Hint.Wait+regroupTime))
	}
}

func (l *load) holds(other *load) bool {
	return !slices.ContainsFunc(other.items, func(item uint64) bool {
		_, held := slices.BinarySearch(l.items, item)
		return !held
	})
}

// unpack reads a JSON array, the arrays of a JSON object, or a record to a line.
// It returns nil for a body without items.
func (id *identity) unpack(body *timeline.Body) *load {
	var l load
	addItem := func(_, item gjson.Result) bool {
		l.items = append(l.items, digestOf(item.Raw))
		return true
	}
	switch value := gjson.Parse(body.Text()); {
	case id.isLines(body.Data), strings.HasPrefix(id.contentType, "text/plain") && value.Type != gjson.JSON:
		for line := range strings.Lines(body.Text()) {
			l.items = append(l.items, digestOf(strings.TrimSpace(line)))
		}
	case value.IsArray():
		value.ForEach(addItem)
	case value.IsObject():
		value.ForEach(func(name, field gjson.Result) bool {
			isTally := field.Type == gjson.Number && slices.Contains([]string{"count", "size", "total", "length"}, name.Str)
			if field.IsArray() {
				field.ForEach(addItem)
			} else if !isTally && id.roleOf(name.Str, field.String()) == stableField {
				l.envelope += Mix(digestOf(name.Str), digestOf(field.Raw))
			}
			return true
		})
	}
	if len(l.items) == 0 {
		return nil
	}
	l.last = l.items[len(l.items)-1]
	slices.Sort(l.items)
	return &l
}
