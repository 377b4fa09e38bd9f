package link

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"time"
)

// A Spike is a lag at which more arrivals follow some others than chance gives.
type Spike struct {
	// Share of those others are followed after Lag, where Chance would be.
	Lag           time.Duration
	Share, Chance float64

	from, to float64
	// strength is how far it stands out, and cost what it took to pick it.
	strength, cost float64
}

// A lag is the time from one of the sources to another arrival.
type lag struct {
	length float32
	source int32
}

// findSpike looks at so many arrivals after each source, from the time that origin gives.
// What comes past the horizon has another reason. It returns nil if nothing follows.
func findSpike(arrivals []arrival, sources []int, reach int, origin func(*arrival) (at, horizon float64)) *Spike {
	var lags, background []lag
	step, sampled := len(sources)/maxSources+1, 0
	for ; sampled*step < len(sources); sampled++ {
		i := sources[sampled*step]
		at, horizon := origin(&arrivals[i])
		for j := max(i-min(reach, maxCandidates), 0); j < min(i+1+reach, len(arrivals)); j++ {
			length := arrivals[j].start - at
			if j > i && arrivals[j].proven == none && length >= 0 && length < horizon {
				lags = append(lags, lag{float32(length), int32(i)})
			} else if j != i && length > -stall {
				background = append(background, lag{length: float32(length)})
			}
		}
	}
	if len(lags) == 0 {
		return nil
	}
	byLength := func(a, b lag) int { return int(count(a.length > b.length) - count(a.length < b.length)) }
	slices.SortFunc(lags, byLength)
	slices.SortFunc(background, byLength)
	spike := shortestStrong(peaks(lags, background))
	followed := map[int32]bool{}
	for _, l := range lags[below(lags, spike.from):below(lags, spike.to)] {
		followed[l.source] = true
	}
	spike.Lag = time.Duration(max((spike.from+spike.to)/2-grain, 0) * float64(time.Second))
	spike.Share, spike.Chance = float64(len(followed))/float64(sampled), 1-math.Exp(-spike.Chance/float64(sampled))
	return &spike
}

// below counts the lags that are shorter than a length.
func below(lags []lag, length float64) int {
	return sort.Search(len(lags), func(i int) bool { return lags[i].length >= float32(length) })
}

// peaks returns the best window that starts at each lag. Chance holds the count
// to expect in it, from the lags beside it and those of about its length.
func peaks(lags, background []lag) (found []Spike) {
	density := func(from, to float64) float64 {
		return float64(below(lags, to)-below(lags, from)+below(background, to)-below(background, from)) / (to - from)
	}
	var ends [spikeWidths]int
	var nextStart [spikeWidths]float64
	for i := range lags {
		first, best, about := float64(lags[i].length), Spike{strength: math.Inf(-1)}, 0.0
		for w := 0; w < spikeWidths && grain*float64(int(1)<<w) <= max(widestSpike*first, 3*overhead); w++ {
			width := grain * float64(int(1)<<w)
			for ends[w] < len(lags) && float64(lags[ends[w]].length) <= first+width {
				ends[w]++
			}
			inside := float64(ends[w] - i)
			if first < nextStart[w] || inside < 2 && i > 0 {
				continue
			}
			if nextStart[w] = first + width/4; about == 0 {
				about = density(max(first/2-stall, 0), 2*first+stall)
			}
			if inside < clumping*about*width && i > 0 {
				continue
			}
			last := float64(lags[ends[w]-1].length)
			spare, flank := max(grain, (last-first)/inside), min(2*width, max(first/3, overhead))
			expected := width * max(about, density(first-spare-flank, first-spare), density(last+spare, last+spare+flank))
			cost := math.Log(2 * scaleRange * (first + width) / width)
			excess := max(inside/(clumping*expected), 1)
			if strength := inside*(math.Log(excess)-1+1/excess) - cost; strength > best.strength {
				best = Spike{from: max(first-spare, 0), to: last + spare, Chance: expected, strength: strength, cost: cost}
			}
		}
		if best.to > 0 {
			found = append(found, best)
		}
	}
	return found
}

// shortestStrong picks the beat itself, not one of its multiples.
func shortestStrong(spikes []Spike) Spike {
	byStrength := func(a, b Spike) int { return cmp.Compare(a.strength, b.strength) }
	most := slices.MaxFunc(spikes, byStrength).strength
	first := slices.IndexFunc(spikes, func(s Spike) bool { return s.strength >= min(harmonic*most, most-1) })
	end := first + 1
	for end < len(spikes) && spikes[end].from <= spikes[first].to*sameSpike {
		end++
	}
	return slices.MaxFunc(spikes[first:end], byStrength)
}

// reachOf is how many arrivals ahead a spike is sought, in work that is linear.
func reachOf(arrivals []arrival) int { return min(max(len(arrivals)/3, leastReach), mostReach) }
