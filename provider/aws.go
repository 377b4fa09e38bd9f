package provider

import (
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"retrylint/timeline"
)

var aws = dialect{
	name:        "AWS",
	source:      "botocore 1.43.107, retries/standard.py and the service models",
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
	case "ServiceQuotaExceededException":
		// Elsewhere it is a count of resources, which waiting does not lower.
		if strings.HasPrefix(AWSService(a.request), "bedrock") || strings.HasPrefix(a.request.Target, "/model/") {
			signal.throttle("service quota")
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
		code = a.json.at("__type").Str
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
	return isAWSService(request.Host) || request.Header.Has("amz-sdk-invocation-id") || request.Header.Has("x-amz-target") ||
		strings.HasPrefix(request.Header.Get("authorization"), "AWS4-") && !strings.Contains(request.Header.Get("authorization"), "/execute-api/")
}

// AWSAction is the operation of a call in the Query protocol, or "".
func AWSAction(request *timeline.Request) string {
	actions := paramsOf(request.Query())["Action"]
	if hasPrefixFold(request.Header.Get("content-type"), formType) || strings.HasPrefix(bodyText(request), "Action=") {
		actions = append(actions, paramsOf(bodyText(request))["Action"]...)
	}
	if len(actions) != 1 {
		return ""
	}
	return actions[0]
}

// awsOperationName is the operation of an RPC to AWS, or "" if that is in doubt.
func awsOperationName(request *timeline.Request) string {
	if request.Path() != "/" || !isAWSRequest(request) {
		return ""
	}
	target, action := request.Header.Get("x-amz-target"), AWSAction(request)
	switch {
	case target != "" && action == "":
		return target[strings.LastIndexByte(target, '.')+1:]
	case target == "" && isWhole(request.Body):
		return action
	}
	return ""
}

func isAWSRead(operation string) bool {
	// In Cognito, these create an identity or send a message.
	if operation == "GetId" || containsAny(operation, "ForDeveloperIdentity", "VerificationCode") {
		return false
	}
	return operation == "Query" || operation == "Scan" || slices.ContainsFunc([]string{"Describe", "List", "Get", "BatchGet"},
		func(verb string) bool { return strings.HasPrefix(operation, verb) })
}

func isAWSSignIn(operation string) bool {
	return strings.HasPrefix(operation, "AssumeRole") || operation == "GetSessionToken"
}

// AWSService is the name under which a request is signed, such as "s3", or else
// the name in its host.
func AWSService(request *timeline.Request) string {
	credential := request.Header.Get("authorization") + " " + unescaped(request.Query())
	if scope, _, signed := strings.Cut(credential, "/aws4_request"); signed {
		return lastSegment(scope)
	}
	host := "." + request.Host
	if containsAny(host, ".s3.", ".s3-") {
		return "s3"
	}
	name, _, _ := strings.Cut(request.Host, ".")
	return name
}
