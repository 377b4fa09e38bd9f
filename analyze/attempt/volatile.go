package attempt

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"retrylint/timeline"
)

const (
	// namedClockSlack is how far from the capture's clock a field named like a
	// time may be and still mean "now".
	namedClockSlack = 10 * time.Minute
	// queryClockSlack is the same for a query value under any name, which is
	// how cache busters look.
	queryClockSlack   = 2 * time.Second
	millisecondDigits = 13
	shortestSignature = 16
)

// A fieldRole says whether a query or body field is part of what is asked.
type fieldRole uint8

const (
	stableField fieldRole = iota
	volatileField
	idempotencyField
	signatureField
	// momentField is a timestamp that is not the present.
	momentField
)

// volatility recognises the fields that change with each attempt.
type volatility struct {
	now      timeline.Instant
	declared []string
	// timesAreIDs says that this API names things by their time.
	timesAreIDs bool
}

func (v *volatility) roleOf(name, value string) fieldRole {
	role := v.knownRoleOf(name, value)
	if (role == stableField || role == momentField) && v.declares(name) {
		return volatileField
	}
	return role
}

func (v *volatility) declares(name string) bool {
	return slices.ContainsFunc(v.declared, func(declared string) bool { return strings.EqualFold(declared, name) })
}

func (v *volatility) knownRoleOf(name, value string) fieldRole {
	var buffer [24]byte
	switch string(appendFolded(buffer[:0], name)) {
	case "idempotencykey", "idempotencytoken", "clienttoken", "clientrequesttoken", "messagededuplicationid":
		return idempotencyField
	case "nonce", "noncestr", "signaturenonce", "signature", "sig", "hmac":
		return signatureField
	case "", "cb", "cachebust", "cachebuster", "bust", "nocache", "rand", "random", "rnd", "sentat",
		"requestid", "reqid", "clientrequestid", "xrequestid", "correlationid", "traceid",
		"attempt", "retry", "retrycount", "retryattempt",
		"xamzdate", "xamzsignature", "xgoogdate", "xgoogsignature",
		"oauthnonce", "oauthtimestamp", "oauthsignature":
		return volatileField
	case "sign":
		if len(value) >= shortestSignature {
			return signatureField
		}
	case "timestamp":
		if !v.timesAreIDs {
			return v.roleOfTimestamp(value)
		}
	case "t", "ts", "time", "now", "date", "v", "r", "expires", "requesttime", "clienttime":
		if !v.timesAreIDs && v.isFresh(value) {
			return v.roleOfTimestamp(value)
		}
	}
	return stableField
}

// appendFolded spells request_id, requestId and Request-Id alike. A name too
// long for dst is cut, and then matches nothing.
func appendFolded(dst []byte, name string) []byte {
	for i := 0; i < len(name) && len(dst) < cap(dst); i++ {
		if c := name[i]; c != '_' && c != '-' {
			dst = append(dst, c|0x20)
		}
	}
	return dst
}

// isFresh recognises the current time and the output of Math.random.
func (v *volatility) isFresh(value string) bool {
	return v.isNow(value, namedClockSlack) || len(value) > 12 && strings.HasPrefix(value, "0.")
}

// roleOfTimestamp tells a time that is read off a clock from one that is asked
// about: far from now, or a whole minute other than this one.
func (v *volatility) roleOfTimestamp(value string) fieldRole {
	at, isTime := parseTime(value)
	age := v.now.Time().Sub(at)
	otherMinute := at.Second() == 0 && at.Nanosecond() == 0 && (age < -queryClockSlack || age >= time.Minute)
	if isTime && (age.Abs() > namedClockSlack || otherMinute) {
		return momentField
	}
	return volatileField
}

func (v *volatility) isNow(value string, slack time.Duration) bool {
	at, isTime := parseTime(value)
	return isTime && at.Sub(v.now.Time()).Abs() <= slack
}

// parseTime reads RFC 3339, and seconds, milliseconds or finer since 1970.
func parseTime(value string) (at time.Time, isTime bool) {
	const secondDigits = 10
	if len(value) < secondDigits {
		return at, false
	}
	if value[4] == '-' {
		at, err := time.Parse(time.RFC3339, strings.ReplaceAll(value, "%3A", ":"))
		return at, err == nil
	}
	var seconds int64
	for _, c := range []byte(value[:secondDigits]) {
		if c < '0' || c > '9' {
			return at, false
		}
		seconds = seconds*10 + int64(c-'0')
	}
	fraction, _ := strconv.ParseFloat("0."+strings.TrimPrefix(value[secondDigits:], "."), 64)
	return time.Unix(seconds, int64(fraction*float64(time.Second))), true
}
