package simulate

import (
	"sort"
	"testing"

	"pgregory.net/rapid"
)

func TestTheGuideChangesNoDraw(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		u := newUrn(rapid.SliceOfN(rapid.SampledFrom([]float64{0, 1e-9, 0.1, 1, 1e6}), 1, 50).Draw(t, "weights"))
		guided, plain := newStream(1, forCells, 0), newStream(1, forCells, 0)
		for range 200 {
			if got, want := u.draw(guided), sort.SearchFloat64s(u.sums, (1-plain.Float64())*u.total()); got != want {
				t.Fatalf("drew node %d, want %d", got, want)
			}
		}
	})
}
