package har

import (
	"strconv"
	"strings"
	"time"

	"retrylint/timeline"
)

// dateLayouts are tried in order. Each also takes a fraction of a second, and
// a date without a zone counts as UTC.
var dateLayouts = []string{
	time.RFC3339,
	"2006-01-02T15:04:05Z0700",
	"2006-01-02T15:04:05Z07",
	"2006-01-02T15:04:05",
	"2006-01-02 15:04:05Z07:00",
	"2006-01-02 15:04:05Z0700",
	"2006-01-02 15:04:05",
	"Jan 2, 2006 3:04:05 PM", // Gson, before and after Java 9.
	"Jan 2, 2006, 3:04:05 PM",
	time.RFC1123Z,
	"Mon, 02 Jan 2006 15:04:05 GMT",
}

// parseDate returns 0 for a date that is unusable.
func parseDate(raw []byte) timeline.Instant {
	const maxLength = 64
	if len(raw) == 0 || len(raw) > maxLength {
		return 0
	}
	if date := new(time.Time); date.UnmarshalText(raw) == nil {
		return plausible(*date)
	}
	// Newer Java puts a narrow no-break space before AM and PM.
	text := strings.ReplaceAll(strings.ToUpper(strings.TrimSpace(string(raw))), "\u202f", " ")
	for _, layout := range dateLayouts {
		if date, err := time.Parse(layout, text); err == nil {
			return plausible(date)
		}
	}
	return parseEpoch(text)
}

// parseEpoch reads seconds or milliseconds since 1970. For dates from 2001 on,
// the two cannot be confused.
func parseEpoch(text string) timeline.Instant {
	switch count, _ := strconv.ParseFloat(text, 64); {
	case 1e9 <= count && count < 1e10:
		return plausible(time.UnixMicro(int64(count * 1e6)))
	case 1e12 <= count && count < 1e13:
		return plausible(time.UnixMicro(int64(count * 1e3)))
	}
	return 0
}

// plausible rejects placeholders such as year 1, which an Instant cannot hold.
func plausible(date time.Time) timeline.Instant {
	if date.Unix() < 0 || date.Year() > 2200 {
		return 0
	}
	return timeline.At(date)
}
