package provider

import (
	"net/http"

	"retrylint/timeline"
)

var stripeVoice = voice{
	name: "stripe",
	hears: func(request *timeline.Request) bool {
		return stripe.serves(request.Host) || request.Header.Has("x-stripe-client-user-agent")
	},
	refuse: func(_ *timeline.Request, _ Fault, reply *Reply) {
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
