package mockapi

import (
	"net/http"
	"path"
	"strconv"
	"strings"

	"retrylint/provider"
	"retrylint/timeline"
)

// Telegram's libraries take the wait from the body.
var telegramResponder = Responder{
	name:     "telegram",
	services: []provider.Service{provider.Telegram},
	lacks:    hintsOnEvery429Alone,
	refuse: func(_ *timeline.Request, refusal Refusal, reply *Reply) {
		description, parameters := http.StatusText(reply.Status), ""
		if refusal.hinted() {
			description += ": retry after " + refusal.seconds()
			parameters = `,"parameters":{"retry_after":` + refusal.seconds() + `}`
		}
		reply.setBody(`{"ok":false,"error_code":`+strconv.Itoa(reply.Status)+`,"description":%s`+parameters+`}`, description)
	},
	succeed: func(c call) Reply {
		result := "true"
		switch method := strings.ToLower(path.Base(c.Path())); {
		case method == "getupdates":
			result = "[]"
		case method == "getme":
			result = `{"id":1,"is_bot":true,"first_name":"retrylint","username":"retrylint_bot"}`
		case strings.HasPrefix(method, "send") && method != "sendchataction":
			result = `{"message_id":1,"date":1,"chat":{"id":1,"type":"private"}}`
		}
		return jsonReply(http.StatusOK, `{"ok":true,"result":`+result+`}`)
	},
}
