package mockapi

import (
	"encoding/base64"
	"encoding/binary"
	"net/http"

	"retrylint/provider"
	"retrylint/timeline"
)

var grpcResponder = Responder{
	name:     "grpc",
	services: []provider.Service{provider.GRPC},
	lacks:    lacksDates,
	refuse:   refuseAsGRPC,
	succeed:  succeedAsGRPC,
}

// refuseAsGRPC writes a trailers-only reply, the only kind that clients retry.
func refuseAsGRPC(request *timeline.Request, refusal Refusal, reply *Reply) {
	code, message := "8", http.StatusText(reply.Status)
	switch {
	case refusal.Kind == Unavailable:
		code = "14"
	case refusal.Kind == Unauthorized:
		code = "16"
	case refusal.Kind == BadGateway:
		code = "13"
	case refusal.Kind == TooLarge && !refusal.hinted():
		message = "received message larger than max"
	}
	*reply = grpcReply(request)
	reply.Header.Set(provider.GRPCStatusField, code)
	reply.Header.Set("Grpc-Message", message)
	if refusal.Kind == OutOfQuota {
		reply.Header.Set(provider.GRPCPushbackField, "-1")
	} else if refusal.hinted() {
		reply.Header.Set(provider.GRPCPushbackField, refusal.milliseconds())
	}
}

// succeedAsGRPC sends one empty message, which is valid for every message type.
func succeedAsGRPC(c call) Reply {
	request := c.Request
	reply := grpcReply(request)
	reply.Body = make([]byte, provider.GRPCFrameHead)
	contentType := reply.Header.Get("Content-Type")
	if !provider.IsGRPCWeb(contentType) {
		reply.Header.Set(http.TrailerPrefix+"Grpc-Status", "0")
		return reply
	}
	const trailers = provider.GRPCStatusField + ":0\r\n"
	reply.Body = binary.BigEndian.AppendUint32(append(reply.Body, provider.GRPCWebTrailersFlag), uint32(len(trailers)))
	reply.Body = append(reply.Body, trailers...)
	if provider.IsGRPCWebText(contentType) {
		reply.Body = base64.StdEncoding.AppendEncode(nil, reply.Body)
	}
	return reply
}

func grpcReply(request *timeline.Request) Reply {
	contentType := request.Header.Get("content-type")
	if !provider.IsGRPC(request) {
		contentType = "application/grpc"
	}
	return Reply{Status: http.StatusOK, Header: http.Header{"Content-Type": {contentType}}}
}
