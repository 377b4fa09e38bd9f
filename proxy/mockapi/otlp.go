package mockapi

import (
	"encoding/base64"
	"net/http"
	"strconv"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"retrylint/provider"
	"retrylint/timeline"
)

var otlpResponder = Responder{
	name:     "otlp",
	services: []provider.Service{provider.OTLP},
	lacks: func(request *timeline.Request, refusal Refusal) bool {
		return refusal.Kind == OutOfQuota || refusal.AsDate && provider.IsGRPC(request)
	},
	refuse: func(request *timeline.Request, refusal Refusal, reply *Reply) {
		switch {
		case provider.IsGRPC(request):
			refuseOTLPOverGRPC(request, refusal, reply)
		case provider.HasProtobuf(request):
			reply.Header.Set("Content-Type", request.Header.Get("content-type"))
			reply.Body = protoField(nil, statusMessage, []byte(http.StatusText(reply.Status)))
		default:
			reply.setBody(`{"message":%s}`, http.StatusText(reply.Status))
		}
	},
	succeed: func(c call) Reply {
		switch {
		case provider.IsGRPC(c.Request):
			return succeedAsGRPC(c)
		case provider.HasProtobuf(c.Request):
			return Reply{Status: http.StatusOK, Header: http.Header{"Content-Type": {c.Header.Get("content-type")}}}
		}
		return jsonReply(http.StatusOK, `{}`)
	},
}

// refuseOTLPOverGRPC gives its hint as RetryInfo. Without one,
// RESOURCE_EXHAUSTED would be final, so a throttle is then UNAVAILABLE.
func refuseOTLPOverGRPC(request *timeline.Request, refusal Refusal, reply *Reply) {
	if refusal.Kind == RateLimited && !refusal.hinted() {
		refusal.Kind = Unavailable
	}
	refuseAsGRPC(request, refusal, reply)
	reply.Header.Del(provider.GRPCPushbackField)
	if refusal.hinted() {
		code, _ := strconv.Atoi(reply.Header.Get(provider.GRPCStatusField))
		info := retryInfo(refusal.Wait)
		status := statusWith(info, code, reply.Header.Get("Grpc-Message"))
		reply.Header.Set(provider.GRPCDetailsField, base64.RawStdEncoding.EncodeToString(status))
		// Python's exporter looks only here.
		reply.Header.Set("google.rpc.retryinfo-bin", base64.RawStdEncoding.EncodeToString(info))
	}
}

func retryInfo(wait time.Duration) []byte {
	delay := protoNumber(nil, provider.DurationSeconds, uint64(wait/time.Second))
	delay = protoNumber(delay, provider.DurationNanos, uint64(wait%time.Second))
	return protoField(nil, provider.RetryInfoDelay, delay)
}

// statusWith encodes a google.rpc.Status around a RetryInfo.
func statusWith(info []byte, code int, message string) []byte {
	detail := protoField(nil, provider.AnyTypeURL, []byte("type.googleapis.com"+provider.RetryInfoType))
	detail = protoField(detail, provider.AnyValue, info)
	status := protoField(protoNumber(nil, statusCode, uint64(code)), statusMessage, []byte(message))
	return protoField(status, provider.StatusDetails, detail)
}

// The fields of google.rpc.Status that are only written.
const statusCode, statusMessage = 1, 2

func protoField(message []byte, number protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, number, protowire.BytesType), value)
}

func protoNumber(message []byte, number protowire.Number, value uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(message, number, protowire.VarintType), value)
}
