package provider

import (
	"encoding/base64"
	"encoding/binary"
	"net/http"

	"retrylint/timeline"
)

var grpcVoice = voice{
	name:    "grpc",
	hears:   IsGRPC,
	refuse:  refuseAsGRPC,
	succeed: succeedAsGRPC,
}

// refuseAsGRPC writes a trailers-only reply, the only kind that clients retry.
func refuseAsGRPC(request *timeline.Request, fault Fault, reply *Reply) {
	code, message := "8", http.StatusText(reply.Status)
	switch {
	case fault.Kind == Unavailable:
		code = "14"
	case fault.Kind == BadGateway:
		code = "13"
	case fault.Kind == TooLarge && !fault.hinted():
		message = "received message larger than max"
	}
	*reply = grpcReply(request)
	reply.Header.Set(grpcStatusField, code)
	reply.Header.Set("Grpc-Message", message)
	if fault.Kind == OutOfQuota {
		reply.Header.Set(grpcPushbackField, "-1")
	} else if fault.hinted() {
		reply.Header.Set(grpcPushbackField, fault.milliseconds())
	}
}

// succeedAsGRPC sends one empty message, which is valid for every message type.
func succeedAsGRPC(request *timeline.Request) Reply {
	reply := grpcReply(request)
	reply.Body = make([]byte, grpcFrameHead)
	contentType := reply.Header.Get("Content-Type")
	if !isGRPCWeb(contentType) {
		reply.Header.Set(http.TrailerPrefix+"Grpc-Status", "0")
		return reply
	}
	const trailers = grpcStatusField + ":0\r\n"
	reply.Body = binary.BigEndian.AppendUint32(append(reply.Body, webTrailersFlag), uint32(len(trailers)))
	reply.Body = append(reply.Body, trailers...)
	if isGRPCWebText(contentType) {
		reply.Body = base64.StdEncoding.AppendEncode(nil, reply.Body)
	}
	return reply
}

func grpcReply(request *timeline.Request) Reply {
	contentType := request.Header.Get("content-type")
	if !isGRPC(contentType) {
		contentType = "application/grpc"
	}
	return Reply{Status: http.StatusOK, Header: http.Header{"Content-Type": {contentType}}}
}
