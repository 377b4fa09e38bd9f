package attempt

import (
	"bytes"
	"mime"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/tidwall/gjson"

	"retrylint/provider"
	"retrylint/redact"
	"retrylint/timeline"
)

// maxEnvelope is the largest nested JSON object that is searched for volatile
// fields. Those stand at the top, or in a small "meta" or "auth" object.
const maxEnvelope = 1024

// An identity works out who sent a request and what it asks, leaving out all
// that changes from one attempt to the next.
type identity struct {
	credentials
	volatility
	host, contentType string
	// operation is a header that selects the action on a shared path.
	operation uint64
	// moments digests the timestamps that are not the present. They are data,
	// unless the request is signed: then they come from a clock that is off.
	moments uint64
	signed  bool
}

func (id *identity) start(exchange *timeline.Exchange, volatile func(host string) []string) {
	request := &exchange.Request
	*id = identity{host: request.Host, headers: id.headers, params: id.params}
	id.now, id.timesAreIDs = exchange.Sent, provider.NamesByTime(request.Target)
	id.address = exchange.Client
	if volatile != nil {
		id.declared = volatile(request.Host)
	}
	id.addSecret(request.UserInfo)
	id.readPath(request.Path())
}

func (id *identity) readHeader(name, value string) {
	switch name {
	case "content-type":
		id.contentType = value
	case "x-amz-target", "soapaction", "range", "content-range":
		id.operation += digestOf(value)
	default:
		if !id.declares(name) {
			id.credentials.readHeader(name, value)
		}
	}
}

// describe fills in the digests of one request, or one item of a batch.
func (id *identity) describe(facts *Facts, method, target string, body timeline.Body) {
	path, query, _ := strings.Cut(target, "?")
	facts.Resource = resourceOf(id.host, path)
	id.moments, id.signed = 0, false
	facts.Route = Mix(Mix(facts.Resource, digestOf(method)), id.operation+id.withMoments(id.fields(facts, query)))
	facts.BodySize = uint32(min(body.Size, 1<<32-1))
	switch {
	case body.Missing:
		facts.Body, facts.Request = UnrecordedBody, facts.sizedRoute()
	case len(body.Data) == 0:
		facts.Body, facts.Request = NoBody, facts.Route
	default:
		facts.Body, facts.Request = RecordedBody, Mix(facts.Route, id.withMoments(id.body(facts, body)))
	}
}

func (id *identity) withMoments(digest uint64) uint64 {
	if id.signed {
		return digest
	}
	return digest + id.moments
}

// sizedRoute stands for the request when its body was not recorded.
func (f *Facts) sizedRoute() uint64 { return Mix(f.Route, uint64(f.BodySize)) }

// fields digests a query or form, in any order of its fields.
func (id *identity) fields(facts *Facts, encoded string) (sum uint64) {
	for encoded != "" {
		var field string
		field, encoded, _ = strings.Cut(encoded, "&")
		name, value, hasValue := strings.Cut(field, "=")
		switch {
		case id.skips(facts, name, value):
		case !hasValue && id.isFresh(name):
		case len(value) >= millisecondDigits && !id.timesAreIDs && id.isNow(value, queryClockSlack):
		case id.params.ask(redact.IsCredentialParam, name):
			id.addToken(value)
		default:
			sum += digestOf(unescaped(field))
		}
	}
	return sum
}

func (id *identity) skips(facts *Facts, name, value string) bool {
	if redact.IsCredentialField(name) {
		id.addToken(value)
		return true
	}
	role := id.roleOf(name, value)
	switch role {
	case idempotencyField:
		facts.IdempotencyKey = digestOf(value)
	case signatureField:
		id.signed = true
	case momentField:
		id.moments += digestOf(value)
	}
	return role != stableField
}

func (id *identity) body(facts *Facts, body timeline.Body) uint64 {
	data := body.Data
	switch {
	case strings.HasPrefix(id.contentType, "multipart/"):
		return id.multipart(body)
	case data[0] == '{' && !id.isLines(data):
		return id.object(facts, gjson.Parse(body.Text())) + body.Rest
	case strings.HasPrefix(id.contentType, "application/x-www-form-urlencoded"):
		return id.fields(facts, body.Text()) + body.Rest
	}
	return xxhash.Sum64(data) + body.Rest
}

// multipart leaves out the boundary. The unkept rest of a large upload holds
// it too, so there the size stands in for the digest.
func (id *identity) multipart(body timeline.Body) (sum uint64) {
	_, params, _ := mime.ParseMediaType(id.contentType)
	boundary := []byte("--" + params["boundary"])
	for part := range bytes.SplitSeq(body.Data, boundary) {
		sum = Mix(sum, xxhash.Sum64(part))
	}
	if body.Cut {
		sum = Mix(sum, uint64(body.Size))
	}
	return sum
}

func (id *identity) object(facts *Facts, object gjson.Result) (sum uint64) {
	var rpcID uint64
	isRPC := false
	object.ForEach(func(key, value gjson.Result) bool {
		switch name := key.Str; {
		case value.Type != gjson.JSON && id.skips(facts, name, strings.Trim(value.Raw, `"`)):
		case name == "id":
			rpcID = digestOf(value.Raw)
		case value.IsObject() && len(value.Raw) <= maxEnvelope:
			sum += Mix(digestOf(name), id.object(facts, value))
		default:
			isRPC = isRPC || name == "jsonrpc"
			sum += Mix(digestOf(name), digestOf(value.Raw))
		}
		return true
	})
	if !isRPC {
		sum += rpcID
	}
	return sum
}

// isLines recognises a body with a JSON record to a line.
func (id *identity) isLines(body []byte) bool {
	return strings.Contains(id.contentType, "ndjson") ||
		bytes.IndexByte(body, '\n') >= 0 && (bytes.Contains(body, []byte("}\n{")) || bytes.Contains(body, []byte("}\r\n{")))
}
