package link

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// A Spike is a lag at which more arrivals follow some others than chance gives.
type Spike struct {
	// Share of those others are followed after Lag, where Chance would be.
	Lag           time.Duration
	Share, Chance float64

	from, to float64
	// healthy says that a success is among those followed.
	healthy bool
	// strength is how far it stands out, and cost what it took to pick it.
	strength, cost float64
}

// A lag is the time from one of the sources to a later arrival.
type lag struct {
	length float64
	source int
}

// findSpike looks at what follows each source, from the time that origin gives
// and for as long as it says. It returns nil if nothing does.
func findSpike(arrivals []arrival, sources []int, origin func(*arrival) (at, horizon float64)) *Spike {
	var lags []lag
	step, sampled := len(sources)/maxSources+1, 0
	for ; sampled*step < len(sources); sampled++ {
		i := sources[sampled*step]
		at, horizon := origin(&arrivals[i])
		for _, next := range arrivals[i+1 : min(i+1+maxLags*step/len(sources), len(arrivals))] {
			if length := next.start - at; next.proven == none && length >= -grain && length < horizon {
				lags = append(lags, lag{max(length, 0), i})
			}
		}
	}
	if len(lags) == 0 {
		return nil
	}
	slices.SortFunc(lags, func(a, b lag) int { return cmp.Compare(a.length, b.length) })
	spike := shortestStrong(peaks(lags))
	followed := map[int]bool{}
	for _, l := range lags {
		if spike.from <= l.length && l.length <= spike.to {
			followed[l.source], spike.healthy = true, spike.healthy || !arrivals[l.source].failed
		}
	}
	spike.Lag = time.Duration((spike.from + spike.to) / 2 * float64(time.Second))
	spike.Share, spike.Chance = float64(len(followed))/float64(sampled), 1-math.Exp(-spike.Chance/float64(sampled))
	return &spike
}

// peaks returns the best window that starts at each lag. Chance holds the count
// that lags of up to half and twice its length lead one to expect in it.
func peaks(lags []lag) []Spike {
	found := make([]Spike, len(lags))
	var ends [spikeWidths]int
	low, high := 0, 0
	advance := func(to *int, length float64) {
		for *to < len(lags) && lags[*to].length <= length {
			*to++
		}
	}
	for i, first := range lags {
		from, to := max(first.length/2-stall, 0), 2*first.length+stall
		advance(&low, from-grain)
		advance(&high, to)
		found[i].strength = math.Inf(-1)
		for w := range spikeWidths {
			width := grain * float64(int(1)<<w)
			if width > max(widestSpike*first.length, 3*overhead) {
				break
			}
			advance(&ends[w], first.length+width)
			count := float64(ends[w] - i)
			expected := float64(high-low) * width / (to - from)
			if count < 1.25*expected && i > 0 {
				continue
			}
			cost := math.Log(2 * scaleRange * (first.length + width) / width)
			if strength := count*math.Log(max(count/expected, 1)) - max(count-expected, 0) - cost; strength > found[i].strength {
				last := lags[ends[w]-1].length
				spare := max(grain, (last-first.length)/count)
				found[i] = Spike{from: max(first.length-spare, 0), to: last + spare, Chance: expected, strength: strength, cost: cost}
			}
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
	for end < len(spikes) && spikes[end].from <= spikes[first].to*1.25 {
		end++
	}
	return slices.MaxFunc(spikes[first:end], byStrength)
}
