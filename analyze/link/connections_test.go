package link

import (
	"testing"

	"retrylint/analyze/attempt"
)

func TestWorkersKeepConnectionsThatNoPoolWouldChoose(t *testing.T) {
	// Each digit is the connection of the next request, and all fail.
	own := func(order string, traits ...trait) bool {
		var attempts []*attempt.Attempt
		for i, connection := range order {
			attempts = append(attempts, sent(float64(i), append([]trait{fails, on(uint64(connection - '0'))}, traits...)...))
		}
		return ownConnections(arrived(attempts...))
	}
	const scattered = "1234243142341324234"
	var crowd string
	for i := range rune(MaxTogether + 1) {
		crowd += string('A' + i)
	}
	want(t, "scattered", own(scattered), true)
	want(t, "one is unknown", own(scattered+"0"), false)
	want(t, "lent to other requests", own(scattered, func(a *attempt.Attempt) { a.Interleaved = a.Connection == 2 }), false)
	want(t, "mostly not used again", own(scattered+"56789abcdefghij"), false)
	want(t, "too many to compare", own(scattered+crowd+crowd+scattered), false)
	want(t, "in turn", own("1234123412341234"), false)
	want(t, "the latest first", own("123444433332222111"+"1234"), false)
}
