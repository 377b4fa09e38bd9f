package timeline

import "time"

// An Instant is a time in nanoseconds since 1970. Zero means unknown.
// It is a third of the size of a time.Time and holds no pointer.
type Instant int64

// At converts a time. The epoch itself, where generated captures often
// start, moves by a nanosecond so that it does not read as unknown.
func At(t time.Time) Instant {
	return max(Instant(t.UnixNano()), 1)
}

// Time returns the instant in UTC.
func (i Instant) Time() time.Time { return time.Unix(0, int64(i)).UTC() }

// Add returns the instant d later.
func (i Instant) Add(d time.Duration) Instant { return i + Instant(d) }

// Sub returns how long after earlier the instant is.
func (i Instant) Sub(earlier Instant) time.Duration { return time.Duration(i - earlier) }

// Forever is later than any traffic.
const Forever = Instant(1<<63 - 1)
