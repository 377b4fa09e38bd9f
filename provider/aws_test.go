package provider

import "testing"

func TestAWS(t *testing.T) {
	const call = `POST localhost:8000/|X-Amz-Target: DynamoDB_20120810.GetItem||{"TableName":"t"}`
	checkReadings(t, NewSet(), "AWS", []reading{
		{name: "JSON", request: call,
			response: `400||{"__type":"com.amazonaws.dynamodb.v20120810#ProvisionedThroughputExceededException"}`,
			kind:     Throttled, scope: ScopeBucket},
		{name: "header", request: call,
			response: "400|x-amzn-ErrorType: ThrottlingException:http://internal|x-amz-retry-after: 1500",
			kind:     Throttled, scope: ScopeBucket, source: WaitField, wait: 1500 * milli},
		{name: "query compatible", request: call,
			response: "403|x-amzn-query-error: RequestThrottled;Sender",
			kind:     Throttled, scope: ScopeBucket},
		{name: "XML", request: "PUT minio.test/b/k",
			response: "503||<Error><Code>SlowDown</Code></Error>",
			kind:     Throttled, scope: ScopeResource},
		{name: "validation", request: call,
			response: `400||{"__type":"x#ValidationException"}`,
			kind:     Rejected},
		{name: "not there yet", request: call,
			response: `400||{"__type":"x#ResourceNotFoundException"}`,
			kind:     NotYet},
	})
}
