package file

import (
	"math/bits"
	"time"

	"github.com/gopacket/gopacket/layers"

	"retrylint/timeline"
)

// latestSecond is in the year 2200. It keeps a corrupt time, and sums made
// with it, inside an Instant.
const latestSecond = 7_258_118_400

// A source is an interface that packets were captured on.
type source struct {
	link           layers.LinkType
	snapLength     uint32
	ticksPerSecond uint64
	offsetSeconds  int64
}

func (s *source) instant(ticks uint64) timeline.Instant {
	seconds := int64(min(ticks/s.ticksPerSecond, latestSecond)) + s.offsetSeconds
	high, low := bits.Mul64(ticks%s.ticksPerSecond, uint64(time.Second))
	nanoseconds, _ := bits.Div64(high, low, s.ticksPerSecond)
	return timeline.At(time.Unix(min(max(seconds, 0), latestSecond), int64(nanoseconds)))
}
