package mockapi

import (
	"net/http"
	"strconv"

	"retrylint/provider"
	"retrylint/timeline"
)

var discordResponder = Responder{
	name:     "discord",
	services: []provider.Service{provider.Discord},
	lacks:    hintsOnEvery429Alone,
	refuse: func(_ *timeline.Request, refusal Refusal, reply *Reply) {
		if !refusal.hinted() {
			reply.setBody(`{"message":%s,"code":0}`, strconv.Itoa(reply.Status)+": "+http.StatusText(reply.Status))
			return
		}
		reply.Header.Set("X-Ratelimit-Scope", "user")
		// A 429 without it is taken for a ban by the CDN in front.
		reply.Header.Set("Via", "1.1 google")
		reply.setBody(`{"message":%s,"retry_after":`+refusal.seconds()+`,"global":false}`, "You are being rate limited.")
	},
	succeed: func(call) Reply { return jsonReply(http.StatusOK, `{"id":"1"}`) },
	window: func(refusal Refusal, header http.Header) {
		refusal.count(header, "x-ratelimit-%s", strconv.FormatInt(refusal.deadline().Unix(), 10))
		header.Set("X-Ratelimit-Reset-After", refusal.seconds())
		header.Set("X-Ratelimit-Bucket", injectedID)
	},
}
