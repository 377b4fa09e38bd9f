package mockapi

import (
	"net/http"

	"retrylint/provider"
	"retrylint/timeline"
)

var stripeResponder = Responder{
	name:    "stripe",
	service: provider.Stripe,
	refuse: func(_ *timeline.Request, _ Refusal, reply *Reply) {
		reply.Header.Set("Stripe-Version", injectedID)
		reply.setBody(`{"error":{"type":"api_error","message":%s}}`, http.StatusText(reply.Status))
		if reply.Status == http.StatusTooManyRequests {
			reply.setBody(`{"error":{"type":"invalid_request_error","code":"rate_limit","message":%s}}`, "Request rate limit exceeded.")
		}
	},
	succeed: func(*timeline.Request) Reply {
		return jsonReply(http.StatusOK, `{"id":"retrylint","object":"list","data":[],"has_more":false}`)
	},
	noQuota: true,
}
