package provider

import (
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"retrylint/timeline"
)

var aws = dialect{
	name:        "AWS",
	bodyDecides: []int{http.StatusBadRequest},
	marks:       []string{"x-amzn-errortype", "x-amzn-query-error"},
	shape: func(a *answer) bool {
		return isAWSRequest(a.request) || awsCode(a) != ""
	},
	scope:  ScopeBucket,
	refine: refineAWS,
}

// isAWSService leaves out the hosts on which AWS serves its customers' APIs.
func isAWSService(host string) bool {
	return (strings.HasSuffix(host, ".amazonaws.com") || strings.HasSuffix(host, ".amazonaws.com.cn")) &&
		!containsAny(host, ".execute-api.", ".elb.", ".compute")
}

func refineAWS(a *answer, signal *Signal) {
	switch awsCode(a) {
	case "Throttling", "ThrottlingException", "ThrottledException", "RequestThrottledException",
		"TooManyRequestsException", "ProvisionedThroughputExceededException", "TransactionInProgressException",
		"LimitExceededException", "PriorRequestNotComplete", "RequestThrottled", "RequestLimitExceeded",
		"EC2ThrottledException", "SlowDown", "BandwidthLimitExceeded":
		signal.throttle("throttling error")
	case "RequestTimeout", "RequestTimeoutException", "RequestTimeTooSkewed", "RequestExpired", "IDPCommunicationError",
		"TransactionConflictException", "ResourceNotFoundException", "ResourceInUseException", "ConditionalCheckFailedException":
		// AWS gives a 400 where others give a 404, 408 or 409.
		if signal.Kind == Rejected {
			signal.Kind = NotYet
		}
	case "":
		a.doubtRejection(signal)
	}
	if a.bucket == "" {
		signal.Scope = ScopeResource
	}
}

// awsCode finds the error code, which each AWS protocol puts somewhere else.
func awsCode(a *answer) string {
	code, _, _ := strings.Cut(a.field("x-amzn-query-error"), ";")
	if code == "" {
		code, _, _ = strings.Cut(a.field("x-amzn-errortype"), ":")
	}
	if code == "" {
		code = a.json("__type").Str
	}
	if code == "" && strings.Contains(a.body, "<Error") {
		_, code, _ = strings.Cut(a.body, "<Code>")
		code, _, _ = strings.Cut(code, "<")
	}
	return code[strings.LastIndexByte(code, '#')+1:]
}

// awsOperation names an RPC's operation, and its table or stream, since each
// has limits of its own.
func awsOperation(target, body string) string {
	switch {
	case strings.HasPrefix(target, "DynamoDB"):
		return intern(target, gjson.Get(body, "TableName").Str)
	case strings.HasPrefix(target, "Kinesis"):
		return intern(target, gjson.Get(body, "StreamName").Str)
	case target != "":
		return intern(target)
	}
	return intern(awsAction(body))
}

func awsAction(body string) string {
	rest, found := strings.CutPrefix(body, "Action=")
	if !found {
		return ""
	}
	action, _, _ := strings.Cut(rest, "&")
	return action
}

func isAWSRequest(request *timeline.Request) bool {
	return isAWSService(request.Host) || request.Header.Has("amz-sdk-invocation-id") || request.Header.Has("x-amz-target")
}

// AWSAction is the operation of a call in the Query protocol, or "".
func AWSAction(request *timeline.Request) string { return awsAction(view(request.Body.Data)) }
