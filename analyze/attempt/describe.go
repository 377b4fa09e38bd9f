package attempt

import (
	"cmp"
	"net/url"

	"retrylint/analyze/internal/intern"
	"retrylint/provider"
	"retrylint/sdk"
	"retrylint/timeline"
)

var (
	plainSuccess = &provider.Signal{Kind: provider.Success}
	noAnswer     = &provider.Signal{Kind: provider.NoAnswer}
)

// Options adapt a Describer to a team. Either may be nil.
type Options struct {
	// InScope says whether a host is to be checked.
	InScope func(host string) bool
	// Volatile returns the names of further query parameters, headers and body fields
	// that change from attempt to attempt on a host.
	Volatile func(host string) []string
}

// A Describer turns exchanges into attempts. It is for one goroutine.
type Describer struct {
	places
	dialects *provider.Set
	volatile func(host string) []string
	agents   agents
	signals  intern.Table[provider.Signal]
	sdks     intern.Table[sdk.SDK]
	identity identity
	batchers batchers
	relays   relays
}

// NewDescriber returns a describer that reads responses in these dialects.
func NewDescriber(dialects *provider.Set, options Options) *Describer {
	d := &Describer{places: newPlaces(options.InScope), dialects: dialects, volatile: options.Volatile}
	d.identity.headers, d.identity.params = nameMemo{}, nameMemo{}
	return d
}

// Describe fills in an attempt, whose Target still points into the exchange. It
// also says which part of the exchange went unread, if any.
func (d *Describer) Describe(exchange *timeline.Exchange, host *Host, a *Attempt) (provider.Unread, error) {
	facts, unread, err := d.facts(exchange)
	if err != nil {
		return unread, err
	}
	request := &exchange.Request
	*a = Attempt{
		Facts:  facts,
		Issued: cmp.Or(exchange.Issued, exchange.Sent), Sent: exchange.Sent, Answered: max(exchange.Received, exchange.Sent),
		Status: int16(exchange.Response.Status), Outcome: outcomeOf(exchange),
		Protocol: exchange.Protocol, Secure: request.Scheme == "https", Connection: exchange.Connection,
		Host: host, Target: request.Target, Origin: exchange.Origin, Code: exchange.Code,
		IsConnect: exchange.IsRefusedConnect(),
	}
	if a.Signal.InBody {
		a.Answered = max(a.Answered, exchange.Finished)
	}
	d.locate(a, request.Method)
	return unread, nil
}

// ItemOf returns an item of a batch as an attempt of its own.
func (d *Describer) ItemOf(batch *Attempt, item Item) Attempt {
	a, it := *batch, batch.Batch.whole(item)
	a.Facts, a.Target, a.Status, a.ActiveWait = it.Facts, it.target, int16(it.status), nil
	if it.status == 0 {
		a.Outcome = timeline.Lost
	}
	d.locate(&a, it.method)
	return a
}

// facts fails only for a saved entry. Its headers cannot stand in for what was
// saved, since they no longer tell callers or bodies apart.
func (d *Describer) facts(exchange *timeline.Exchange) (facts Facts, unread provider.Unread, err error) {
	if exchange.Saved != nil {
		facts, err = d.load(exchange)
		return facts, unread, err
	}
	request := &exchange.Request
	reading := d.dialects.Read(exchange)
	facts = Facts{Signal: d.share(reading.Signal), Effect: reading.Effect, Bucket: digestOf(reading.Bucket)}

	facts.Grant = provider.GrantOf(request, reading.Effect)
	facts.readChannel(exchange)

	id := &d.identity
	id.start(exchange, d.volatile)
	markers := d.readHeaders(request.Header, &facts)
	id.describe(&facts, request.Method, request.Target, request.Body)
	facts.Caller, facts.Credential = id.caller()
	facts.Relayed = d.relays.isFirstLeg(exchange, id.forwarded)
	facts.CallID = digestOf(markers.CallID)
	facts.Retries, facts.Counted = uint16(min(markers.Retries, 1<<16-1)), markers.Counted
	if markers.IdempotencyKey != "" {
		facts.IdempotencyKey = digestOf(markers.IdempotencyKey)
	}
	if facts.Signal.Kind == provider.Redirect && facts.Signal.Hint.Wait > 0 {
		facts.Location = locationOf(exchange)
	}
	if len(reading.Items) > 0 {
		facts.Batch = d.batch(&facts, reading.Items)
	} else if facts.Body == RecordedBody {
		d.batchers.follow(&facts, exchange, id)
	}
	return facts, reading.Unread, nil
}

func (d *Describer) readHeaders(header timeline.Header, facts *Facts) sdk.Markers {
	var markers sdk.Markers
	for name, value := range header.All() {
		switch name {
		case "host", "accept", "accept-encoding", "connection", "content-length":
		case "user-agent":
			markers.Client.Agent = value
		case "sdkversion":
			markers.Client.SDKVersion = value
		default:
			d.identity.readHeader(name, value)
			markers.Read(name, value)
		}
	}
	facts.SDK = d.agents.recognise(markers.Client)
	return markers
}

func (d *Describer) batch(outer *Facts, items []provider.Item) *Batch {
	batch := &Batch{Items: make([]Item, 0, len(items))}
	for _, read := range items {
		facts := Facts{Signal: d.share(read.Signal), Effect: read.Effect, Bucket: digestOf(read.Bucket)}
		d.identity.describe(&facts, read.Method, read.Target, timeline.Body{Data: read.Body, Size: int64(len(read.Body))})
		batch.add(itemForm{facts, read.Method, read.Target, read.Status}, outer)
	}
	return batch
}

func (d *Describer) share(signal provider.Signal) *provider.Signal {
	if signal.Kind == provider.Success && signal.Hint.Source == provider.NoHint && signal.BadRetryAfter == "" {
		return plainSuccess
	}
	return d.signals.Share(signal)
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
