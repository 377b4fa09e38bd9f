package attempt

import (
	"encoding/json"
	"errors"
	"slices"
	"time"

	"retrylint/provider"
	"retrylint/redact"
	"retrylint/sdk"
	"retrylint/timeline"
)

// savedVersion is the format of the _retrylint field. Users keep these files:
// a change needs a new version, and the old one must still load. Version 1
// has digests where this one has labels, and so loads in the same way.
const savedVersion = 2

// The stored names of enumerations, which outlive their numbers.
var (
	kindNames = []string{
		provider.Success: "success", provider.Redirect: "redirect", provider.Throttled: "throttled", provider.QuotaSpent: "quota-spent",
		provider.ServerError: "server-error", provider.Rejected: "rejected", provider.NotYet: "not-yet", provider.NoAnswer: "no-answer",
	}
	scopeNames = []string{
		provider.ScopeUnknown: "", provider.ScopeHost: "host", provider.ScopeBucket: "bucket",
		provider.ScopeEndpoint: "endpoint", provider.ScopeResource: "resource",
	}
	sourceNames = []string{
		provider.NoHint: "", provider.RetryAfterSeconds: "retry-after-seconds", provider.RetryAfterDate: "retry-after-date",
		provider.WaitField: "wait-field", provider.ResetHeader: "reset", provider.GuessedReset: "guessed-reset",
		provider.BucketFull: "bucket-full", provider.Documented: "documented", provider.Prose: "prose",
	}
	effectNames = []string{
		provider.Reads: "", provider.SignsIn: "signs-in", provider.Repeatable: "repeatable", provider.Opaque: "opaque", provider.Writes: "writes",
	}
	bodyNames = []string{NoBody: "", RecordedBody: "recorded", UnrecordedBody: "unrecorded"}
)

// savedFacts has labels in place of digests, from which a short secret could be
// guessed.
type savedFacts struct {
	Version    int    `json:"version,omitzero"`
	Caller     uint64 `json:"caller,omitzero"`
	Credential uint64 `json:"credential,omitzero"`
	SDK        string `json:"sdk,omitzero"`
	Browser    bool   `json:"browser,omitzero"`

	Request        uint64 `json:"request,string"`
	Route          uint64 `json:"route,string"`
	Resource       uint64 `json:"resource,string"`
	Bucket         uint64 `json:"bucket,string,omitzero"`
	Location       uint64 `json:"location,string,omitzero"`
	CallID         uint64 `json:"callId,string,omitzero"`
	IdempotencyKey uint64 `json:"idempotencyKey,string,omitzero"`
	Retries        uint16 `json:"retries,omitzero"`
	Counted        bool   `json:"counted,omitzero"`
	Relayed        bool   `json:"relayed,omitzero"`
	Body           string `json:"body,omitzero"`
	BodySize       uint32 `json:"bodySize,omitzero"`
	Effect         string `json:"effect,omitzero"`

	Grant   string       `json:"grant,omitzero"`
	Channel string       `json:"channel,omitzero"`
	Socket  bool         `json:"socket,omitzero"`
	Stream  *savedStream `json:"stream,omitzero"`

	Signal savedSignal `json:"signal"`
	Items  []savedItem `json:"items,omitzero"`
}

type savedItem struct {
	Method string `json:"method"`
	Target string `json:"target"`
	Status int    `json:"status"`
	savedFacts
}

type savedSignal struct {
	Kind          string        `json:"kind"`
	Scope         string        `json:"scope,omitzero"`
	InBody        bool          `json:"inBody,omitzero"`
	Unconfirmed   bool          `json:"unconfirmed,omitzero"`
	Dialect       string        `json:"dialect,omitzero"`
	Reason        string        `json:"reason,omitzero"`
	Hint          string        `json:"hint,omitzero"`
	HintText      string        `json:"hintText,omitzero"`
	Wait          time.Duration `json:"waitNanos,omitzero"`
	Stated        time.Duration `json:"statedNanos,omitzero"`
	Skew          time.Duration `json:"skewNanos,omitzero"`
	BadRetryAfter string        `json:"badRetryAfter,omitzero"`
}

// replaceDigests applies a function to each digest of the request that is set.
func (f *Facts) replaceDigests(replace func(uint64) uint64) {
	for _, digest := range [...]*uint64{&f.Resource, &f.Route, &f.Request, &f.Bucket, &f.Location, &f.CallID, &f.IdempotencyKey} {
		if *digest != 0 {
			*digest = replace(*digest)
		}
	}
}

func saveFacts(f *Facts) savedFacts {
	signal, hint := f.Signal, f.Signal.Hint
	return savedFacts{
		Request: f.Request, Route: f.Route, Resource: f.Resource, Bucket: f.Bucket, Location: f.Location,
		CallID: f.CallID, IdempotencyKey: f.IdempotencyKey, Retries: f.Retries, Counted: f.Counted, Relayed: f.Relayed,
		Body: bodyNames[f.Body], BodySize: f.BodySize, Effect: effectNames[f.Effect],
		Grant: grantNames[f.Grant], Channel: channelNames[f.Channel], Socket: f.AsksForSocket, Stream: saveStream(f.Stream),
		Signal: savedSignal{
			Kind: kindNames[signal.Kind], Scope: scopeNames[signal.Scope], InBody: signal.InBody, Unconfirmed: signal.Unconfirmed,
			Dialect: signal.Dialect, Reason: signal.Reason, BadRetryAfter: redact.Text(signal.BadRetryAfter),
			Hint: sourceNames[hint.Source], HintText: hint.Text, Wait: hint.Wait, Stated: hint.Stated, Skew: hint.Skew,
		},
	}
}

var (
	errSavedByNewer = errors.New("saved by a newer retrylint")
	errSavedAltered = errors.New("the _retrylint field was altered")
)

func (d *Describer) load(exchange *timeline.Exchange) (Facts, error) {
	var saved savedFacts
	err := json.Unmarshal(exchange.Saved, &saved)
	if saved.Version > savedVersion {
		return Facts{}, errSavedByNewer
	}
	if err != nil || saved.Version < 1 {
		return Facts{}, errSavedAltered
	}
	// Each file numbers its labels from 1.
	file := digestOf(exchange.Origin.File)
	facts := d.restore(&saved, file)
	facts.Caller = Mix(file, saved.Caller)
	facts.SDK, facts.Credential = d.sdks.Share(*sdk.Named(saved.SDK, saved.Browser)), saved.Credential
	if len(saved.Items) > 0 {
		facts.Batch = &Batch{}
	}
	for _, stored := range saved.Items {
		facts.Batch.add(itemForm{d.restore(&stored.savedFacts, file), stored.Method, stored.Target, stored.Status}, &facts)
	}
	return facts, nil
}

func (d *Describer) restore(s *savedFacts, file uint64) Facts {
	signal := s.Signal
	facts := Facts{
		Key: Key{s.Resource, s.Route, s.Request}, Bucket: s.Bucket, Location: s.Location,
		CallID: s.CallID, IdempotencyKey: s.IdempotencyKey, Retries: s.Retries, Counted: s.Counted, Relayed: s.Relayed,
		Body: named[BodyState](bodyNames, s.Body), BodySize: s.BodySize, Effect: named[provider.Effect](effectNames, s.Effect),
		Grant: named[provider.Grant](grantNames, s.Grant), Channel: named[provider.Channel](channelNames, s.Channel),
		AsksForSocket: s.Socket, Stream: s.Stream.restore(),
		Signal: d.share(provider.Signal{
			Kind: named[provider.Kind](kindNames, signal.Kind), Scope: named[provider.Scope](scopeNames, signal.Scope),
			InBody: signal.InBody, Unconfirmed: signal.Unconfirmed,
			Dialect: signal.Dialect, Reason: signal.Reason, BadRetryAfter: signal.BadRetryAfter,
			Hint: provider.Hint{
				Source: named[provider.HintSource](sourceNames, signal.Hint), Text: signal.HintText,
				Wait: max(signal.Wait, 0), Stated: signal.Stated, Skew: signal.Skew,
			},
		}),
	}
	facts.replaceDigests(func(label uint64) uint64 { return Mix(file, label) })
	return facts
}

func named[T ~uint8](names []string, name string) T { return T(max(slices.Index(names, name), 0)) }
