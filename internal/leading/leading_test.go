package leading

import (
	"math"
	"slices"
	"testing"
)

func TestTheHeaviestComeFirst(t *testing.T) {
	weights := []float64{2, math.NaN(), 5, 1, 5, 7, 2}
	for most, want := range map[int][]int{0: nil, 1: {5}, 4: {5, 2, 4, 0}, 9: {5, 2, 4, 0, 6, 3}} {
		list := New(most)
		for i, weight := range weights {
			list.Offer(i, weight)
		}
		if got := list.Items(); !slices.Equal(got, want) {
			t.Errorf("the %d heaviest: %v, want %v", most, got, want)
		}
	}
}
