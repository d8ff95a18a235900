package report

import (
	"math/rand/v2"
	"slices"
)

// The limits that keep a page small and quick to open.
const (
	mostListed   = 20_000  // nodes in a mode's table
	mostNumbers  = 60_000  // of those nodes' shares, and as many errors
	mostText     = 400_000 // bytes of their labels
	mostDrawn    = 3_000   // nodes in a chart
	mostPainted  = 20_000  // cells in the heat maps
	mostFeatured = 48      // communities of a network with a card, a colour and panels of their own
)

// sample returns, in order, the numbers below n that must be kept and enough
// others to make about most. One is drawn from each of equal runs: that covers
// an ordered mode evenly and, unlike a stride, cannot fall in step with a cycle.
func sample(n, most int, keep []int) []int {
	runs, random := min(n, most), rand.NewPCG(1, 1)
	chosen := append(make([]int, 0, runs+len(keep)), keep...)
	for run := range runs {
		from, to := run*n/runs, (run+1)*n/runs
		chosen = append(chosen, from+int(random.Uint64()%uint64(to-from)))
	}
	slices.Sort(chosen)
	return slices.Compact(chosen)
}

// listable returns how many of a mode's nodes its table has room for.
func listable(labels []string, rank int) int {
	some, bytes := sample(len(labels), 1000, nil), 1
	for _, i := range some {
		bytes += min(len(labels[i]), longestLabel)
	}
	return min(mostListed, mostNumbers/max(1, rank), mostText*len(some)/bytes)
}
