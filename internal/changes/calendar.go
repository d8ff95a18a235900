package changes

import (
	"cmp"
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/label"
	"github.com/tenmix/tenmix/internal/linalg"
)

// A Calendar is the layers that have an edge, in order.
type Calendar struct {
	Layers []int // their places among all
	// Volumes holds their sums of weights, over the largest.
	Volumes []float64
	// steps holds the time from the layer before, in typical steps; the first has none.
	steps []float64
}

// NewCalendar orders layers by their labels. It reports whether these are all numbers or all dates.
func NewCalendar(labels []string, volumes []float64) (c Calendar, ordered bool) {
	times, _ := label.Times(labels)
	if times == nil {
		return c, false
	}
	for l, volume := range volumes {
		if volume > 0 {
			c.Layers = append(c.Layers, l)
		}
	}
	slices.SortStableFunc(c.Layers, func(a, b int) int { return cmp.Compare(times[a], times[b]) })
	largest := slices.Max(volumes)
	c.steps = make([]float64, len(c.Layers))
	for t, l := range c.Layers {
		if c.Volumes = append(c.Volumes, volumes[l]/largest); t > 0 {
			c.steps[t] = times[l] - times[c.Layers[t-1]]
		}
	}
	if len(c.steps) > 1 {
		// Numbers may only stand for an order, as 202012 and 202101 do, so no step counts for very much or little.
		const longest = 4
		typical := max(median(c.steps[1:]), math.SmallestNonzeroFloat64)
		for t := 1; t < len(c.steps); t++ {
			c.steps[t] = min(max(c.steps[t]/typical, 1.0/longest), longest)
		}
	}
	return c, true
}

// median takes the lower of two middle values.
func median(values []float64) float64 { return linalg.Quantile(slices.Clone(values), 0.5) }

// A Surge is a lasting rise or fall in volume.
type Surge struct {
	At    int     // the first layer after it
	Ratio float64 // of the volume after to that before
}

// Surges returns the steps at which the volume at least doubles or halves, the largest first.
func (c Calendar) Surges() (surges []Surge) {
	const window = 5 // layers on either side, whose median passes over a weekend
	type candidate struct {
		Surge
		sharpness float64
	}
	var candidates []candidate
	for t := 1; t < len(c.Volumes); t++ {
		before, after := c.Volumes[max(0, t-window):t], c.Volumes[t:min(len(c.Volumes), t+window)]
		ratio := median(after) / median(before)
		if min(len(before), len(after)) >= min(window, len(c.Volumes)/3) && math.Abs(math.Log2(ratio)) >= 1 {
			candidates = append(candidates, candidate{Surge{t, ratio}, math.Abs(meanLog(after) - meanLog(before) + math.Log(after[0]/before[len(before)-1]))})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.sharpness, a.sharpness) })
	for _, next := range candidates {
		if !slices.ContainsFunc(surges, func(s Surge) bool {
			return max(s.At-next.At, next.At-s.At) <= window && s.Ratio > 1 == (next.Ratio > 1)
		}) {
			surges = append(surges, next.Surge)
		}
	}
	return surges
}

func meanLog(values []float64) (mean float64) {
	for _, v := range values {
		mean += math.Log(v) / float64(len(values))
	}
	return mean
}
