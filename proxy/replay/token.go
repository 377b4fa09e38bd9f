package replay

import (
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/gjson"
)

// reissue edits a recorded sign-in whose token no API would take, so that a
// cache soon lets it go. With renew, it is also unlike any given before.
func reissue(body []byte, renew bool, now time.Time, life time.Duration) []byte {
	set := func(value func(old gjson.Result) string, fields ...string) {
		for _, field := range fields {
			if old := gjson.GetBytes(body, field); old.Index > 0 {
				body = slices.Concat(body[:old.Index], []byte(value(old)), body[old.Index+len(old.Raw):])
			}
		}
	}
	like := func(old gjson.Result, text string) string {
		if old.Type == gjson.String {
			return string(gjson.AppendJSONString(nil, text))
		}
		return text
	}
	set(func(old gjson.Result) string { return like(old, strconv.Itoa(int(life.Seconds()))) }, "expires_in", "expiresIn")
	set(func(old gjson.Result) string {
		if _, err := time.Parse(time.RFC3339, old.Str); err == nil {
			return like(old, now.Add(life).UTC().Format(time.RFC3339))
		}
		return like(old, strconv.FormatInt(now.Add(life).Unix(), 10))
	}, "expires_at", "expires_on", "expireTime")
	if renew {
		set(func(old gjson.Result) string {
			if old.Type != gjson.String {
				return old.Raw
			}
			return like(old, old.Str+strconv.FormatInt(now.UnixMicro(), 36))
		}, "access_token", "accessToken", "token")
	}
	return body
}
