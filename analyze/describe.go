package analyze

import (
	"net/url"
	"strings"

	"retrylint/provider"
	"retrylint/sdk"
	"retrylint/timeline"
)

// maxAgents bounds the cache of recognised User-Agent values.
const maxAgents = 1024

var (
	plainSuccess = &provider.Signal{Kind: provider.Success}
	noAnswer     = &provider.Signal{Kind: provider.NoAnswer}
)

// A describer reduces exchanges to their Facts.
type describer struct {
	dialects *provider.Set
	volatile func(host string) []string
	agents   map[string]*sdk.SDK
	signals  cache[provider.Signal]
	sdks     cache[sdk.SDK]
	identity identity
}

func newDescriber(dialects *provider.Set, settings Settings) *describer {
	return &describer{
		dialects: dialects, volatile: settings.Volatile, agents: map[string]*sdk.SDK{},
		signals: cache[provider.Signal]{}, sdks: cache[sdk.SDK]{},
	}
}

// facts fails only for a saved entry. Its headers cannot stand in for what was
// saved, since they no longer tell callers or bodies apart.
func (d *describer) facts(exchange *timeline.Exchange) (facts Facts, unread provider.Unread, err error) {
	if exchange.Saved != nil {
		facts, err = d.load(exchange)
		return facts, unread, err
	}
	request := &exchange.Request
	reading := d.dialects.Read(exchange)
	facts = Facts{Signal: d.share(reading.Signal), Effect: reading.Effect, bucket: digestOf(reading.Bucket)}

	id := &d.identity
	id.start(exchange, d.volatile)
	markers := d.readHeaders(request.Header, &facts)
	id.describe(&facts, request.Method, request.Target, request.Body)
	facts.caller, facts.Credential = id.caller()
	facts.callID = digestOf(markers.CallID)
	facts.Retries, facts.Counted = uint16(min(markers.Retries, 1<<16-1)), markers.Counted
	if markers.IdempotencyKey != "" {
		facts.IdempotencyKey = digestOf(markers.IdempotencyKey)
	}
	if facts.Signal.Kind == provider.Redirect && facts.Signal.Hint.Wait > 0 {
		facts.location = locationOf(exchange)
	}
	if len(reading.Items) > 0 {
		facts.Batch = d.batch(&facts, reading.Items)
	}
	return facts, reading.Unread, nil
}

func (d *describer) readHeaders(header timeline.Header, facts *Facts) sdk.Markers {
	var markers sdk.Markers
	var agent, sdkVersion string
	for name, value := range header.All() {
		switch name {
		case "host", "accept", "accept-encoding", "connection", "content-length":
		case "user-agent":
			agent = value
		case "sdkversion":
			sdkVersion = value
		default:
			d.identity.readHeader(name, value)
			markers.Read(name, value)
		}
	}
	if sdkVersion != "" {
		agent += " " + sdkVersion
	}
	if facts.SDK = d.agents[agent]; facts.SDK == nil {
		if len(d.agents) == maxAgents {
			clear(d.agents)
		}
		facts.SDK = sdk.Recognise(agent)
		d.agents[strings.Clone(agent)] = facts.SDK
	}
	return markers
}

func (d *describer) batch(outer *Facts, items []provider.Item) *Batch {
	batch := &Batch{items: make([]item, len(items))}
	for i, read := range items {
		it := &batch.items[i]
		*it = item{method: read.Method, target: read.Target, status: read.Status}
		it.Facts = Facts{Signal: d.share(read.Signal), Effect: read.Effect, bucket: digestOf(read.Bucket)}
		d.identity.describe(&it.Facts, read.Method, read.Target, timeline.Body{Data: read.Body, Size: int64(len(read.Body))})
		it.inherit(outer, batch)
	}
	return batch
}

func (it *item) inherit(outer *Facts, batch *Batch) {
	it.SDK, it.caller, it.Credential, it.Batch, it.IsItem = outer.SDK, outer.caller, outer.Credential, batch, true
	if it.status == 0 {
		it.Signal = noAnswer
	}
}

func (d *describer) share(signal provider.Signal) *provider.Signal {
	if signal.Kind == provider.Success && signal.Hint.Source == provider.NoHint && signal.BadRetryAfter == "" {
		return plainSuccess
	}
	return d.signals.share(signal)
}

func locationOf(exchange *timeline.Exchange) uint64 {
	base, err := url.Parse(exchange.Request.URL())
	if err != nil {
		return 0
	}
	location, err := base.Parse(exchange.Response.Header.Get("location"))
	if err != nil {
		return 0
	}
	return resourceOf(timeline.CanonicalHost(location.Scheme, location.Host), location.EscapedPath())
}
