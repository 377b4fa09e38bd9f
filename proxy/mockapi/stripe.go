package mockapi

import (
	"net/http"

	"retrylint/provider"
	"retrylint/timeline"
)

var stripeResponder = Responder{
	name:     "stripe",
	services: []provider.Service{provider.Stripe},
	refuse: func(_ *timeline.Request, _ Refusal, reply *Reply) {
		reply.Header.Set("Stripe-Version", injectedID)
		switch reply.Status {
		case http.StatusTooManyRequests:
			reply.setBody(`{"error":{"type":"invalid_request_error","code":"rate_limit","message":%s}}`, "Request rate limit exceeded.")
		case http.StatusUnauthorized:
			reply.Header.Set("WWW-Authenticate", `Basic realm="Stripe"`)
			reply.setBody(`{"error":{"type":"invalid_request_error","message":%s}}`, "Invalid API Key provided.")
		default:
			reply.setBody(`{"error":{"type":"api_error","message":%s}}`, http.StatusText(reply.Status))
		}
	},
	succeed: func(call) Reply {
		return jsonReply(http.StatusOK, `{"id":"retrylint","object":"list","data":[],"has_more":false}`)
	},
	lacks:     lacksQuotaAndHints,
	wantsFile: func(request *timeline.Request) bool { return reads(request, "contents", "pdf") },
}
