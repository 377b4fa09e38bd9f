package mockapi

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"retrylint/provider"
	"retrylint/timeline"
)

var awsResponder = Responder{
	name:    "aws",
	service: provider.AWS,
	refuse:  refuseAsAWS,
	succeed: succeedAsAWS,
	noQuota: true,
}

func refuseAsAWS(request *timeline.Request, _ Refusal, reply *Reply) {
	message := http.StatusText(reply.Status)
	code, throttled := strings.ReplaceAll(message, " ", ""), reply.Status == http.StatusTooManyRequests
	switch {
	case throttled && isS3(request):
		reply.Status, code = http.StatusServiceUnavailable, "SlowDown"
	case throttled && (request.Header.Has("x-amz-target") || queryAction(request) != ""):
		reply.Status, code = http.StatusBadRequest, "ThrottlingException"
	case throttled:
		code = "ThrottlingException"
	}
	failure := fmt.Sprintf("<Error><Code>%s</Code><Message>%s</Message></Error>", code, message)
	switch {
	case isS3(request):
		reply.setXML(failure)
	case queryAction(request) != "":
		reply.setXML("<ErrorResponse>" + failure + "</ErrorResponse>")
	default:
		reply.Header.Set("X-Amzn-Errortype", code)
		reply.setBody(`{"__type":%s,"message":%s}`, code, message)
	}
}

func succeedAsAWS(request *timeline.Request) Reply {
	reply := jsonReply(http.StatusOK, `{}`)
	if action := queryAction(request); action != "" {
		reply.setXML(fmt.Sprintf("<%[1]sResponse><%[1]sResult/></%[1]sResponse>", action))
	} else if isS3(request) {
		reply.setXML("<Result/>")
	}
	return reply
}

func (r *Reply) setXML(body string) {
	r.Header.Set("Content-Type", "text/xml")
	r.Body = []byte(body)
}

func isS3(request *timeline.Request) bool {
	return strings.Contains(request.Header.Get("authorization"), "/s3/aws4_request") ||
		strings.Contains("."+request.Host, ".s3.") || strings.Contains("."+request.Host, ".s3-")
}

// queryAction is the operation of a call in the Query protocol, made safe to
// stand in XML.
func queryAction(request *timeline.Request) string {
	return url.QueryEscape(provider.AWSAction(request))
}
