package mockapi

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"retrylint/provider"
	"retrylint/timeline"
)

var awsResponder = Responder{
	name:     "aws",
	services: []provider.Service{provider.AWS},
	// Only Lambda's throttle declares Retry-After. A signature has no 401.
	lacks: func(request *timeline.Request, refusal Refusal) bool {
		if provider.AWSService(request) == "lambda" && (refusal.Kind == RateLimited || refusal.Kind == WindowSpent) {
			return refusal.AsDate
		}
		return lacksQuotaAndHints(request, refusal) || refusal.Kind == Unauthorized
	},
	refuse:    refuseAsAWS,
	succeed:   succeedAsAWS,
	wantsFile: wantsS3Object,
}

// An awsProtocol is the form of a service's messages.
type awsProtocol uint8

const (
	restJSON awsProtocol = iota
	jsonRPC
	queryRPC
	ec2Query
	restXML
	s3XML
)

func awsProtocolOf(request *timeline.Request) awsProtocol {
	switch service := provider.AWSService(request); {
	case service == "s3":
		return s3XML
	case service == "ec2":
		return ec2Query
	case service == "route53", service == "cloudfront":
		return restXML
	case request.Header.Has("x-amz-target"):
		return jsonRPC
	case provider.AWSAction(request) != "":
		return queryRPC
	}
	return restJSON
}

// throttle is the status and code with which the protocol's services throttle.
func (p awsProtocol) throttle(service string) (status int, code string) {
	switch {
	case p == s3XML:
		return http.StatusServiceUnavailable, "SlowDown"
	case p == ec2Query:
		return http.StatusServiceUnavailable, "RequestLimitExceeded"
	case p == queryRPC, p == restXML:
		return http.StatusBadRequest, "Throttling"
	case p == jsonRPC:
		return http.StatusBadRequest, "ThrottlingException"
	case service == "lambda":
		return http.StatusTooManyRequests, "TooManyRequestsException"
	}
	return http.StatusTooManyRequests, "ThrottlingException"
}

func refuseAsAWS(request *timeline.Request, _ Refusal, reply *Reply) {
	protocol, message := awsProtocolOf(request), http.StatusText(reply.Status)
	code := strings.ReplaceAll(message, " ", "")
	if reply.Status == http.StatusTooManyRequests {
		reply.Status, code = protocol.throttle(provider.AWSService(request))
	}
	switch protocol {
	case s3XML:
		reply.setXML(xmlError(code, message))
	case ec2Query:
		reply.setXML("<Response><Errors>" + xmlError(code, message) + "</Errors></Response>")
	case queryRPC, restXML:
		reply.setXML("<ErrorResponse>" + xmlError(code, message) + "</ErrorResponse>")
	default:
		reply.Header.Set("X-Amzn-Errortype", code)
		reply.setBody(`{"__type":%s,"message":%s}`, code, message)
	}
}

func succeedAsAWS(c call) Reply {
	reply := jsonReply(http.StatusOK, `{}`)
	switch awsProtocolOf(c.Request) {
	case queryRPC, ec2Query:
		result := ""
		if provider.IsSignIn(c.Request) {
			result = fmt.Sprintf("<Credentials><AccessKeyId>%[1]s</AccessKeyId><SecretAccessKey>%[1]s</SecretAccessKey>"+
				"<SessionToken>%s</SessionToken><Expiration>%s</Expiration></Credentials>", injectedID, c.newToken(), c.expiry())
		}
		// Escaping makes the name safe to stand in XML.
		reply.setXML(fmt.Sprintf("<%[1]sResponse><%[1]sResult>%s</%[1]sResult></%[1]sResponse>", url.QueryEscape(provider.AWSAction(c.Request)), result))
	case restXML, s3XML:
		reply.setXML("<Result></Result>")
	}
	return reply
}

// wantsS3Object tells an object from a listing or a setting, which a query names.
func wantsS3Object(request *timeline.Request) bool {
	if !isFetch(request) || awsProtocolOf(request) != s3XML {
		return false
	}
	key := strings.Trim(request.Path(), "/")
	if bucketInHost := strings.Contains(request.Host, ".s3.") || strings.Contains(request.Host, ".s3-"); !bucketInHost {
		_, key, _ = strings.Cut(key, "/")
	}
	settings, _ := url.ParseQuery(request.Query())
	return key != "" && !slices.ContainsFunc([]string{"acl", "tagging", "attributes", "uploadId", "retention"}, settings.Has)
}
