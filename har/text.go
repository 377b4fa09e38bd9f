package har

import (
	"strconv"
	"time"

	"encoding/json/jsontext"

	"retrylint/timeline"
)

// A jsonText is JSON in the making. Each method takes the literal text that goes
// before its value. An encoder spends most of its time on that text, which never changes.
type jsonText []byte

func (t *jsonText) raw(text string) { *t = append(*t, text...) }

func (t *jsonText) quote(before, value string) {
	// The only error is for bytes that are not UTF-8, which are replaced.
	*t, _ = jsontext.AppendQuote(append(*t, before...), value)
}

func (t *jsonText) number(before string, value int64) {
	*t = strconv.AppendInt(append(*t, before...), value, 10)
}

func (t *jsonText) milliseconds(before string, from, to timeline.Instant) {
	*t = strconv.AppendFloat(append(*t, before...), milliseconds(from, to), 'f', -1, 64)
}

func milliseconds(from, to timeline.Instant) float64 {
	return float64(to.Sub(from)) / float64(time.Millisecond)
}

// pair adds to a list of names and values, each on a line of its own.
func (t *jsonText) pair(name, value string) {
	if (*t)[len(*t)-1] != '[' {
		t.raw(",")
	}
	t.quote("\n    {\"name\": ", name)
	t.quote(`, "value": `, value)
	t.raw("}")
}
