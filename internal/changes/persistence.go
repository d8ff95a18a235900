package changes

import (
	"context"
	"math"

	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/sbm"
)

// semivariance returns the share of a layer's squares that the layer so many steps on does not repeat.
// It is a median over some pairs of layers, and the pairs of nodes are so many that changes of structure hardly move it.
func semivariance(ctx context.Context, s *sbm.Series, lag int) float64 {
	const (
		sampled = 32
		least   = 1e-3 // keeps layers that are copies in range
	)
	shares := make([]float64, min(sampled, s.Len()-lag))
	_ = parallel.For(ctx, len(shares), func(pair int) {
		t, _ := parallel.Share(s.Len()-lag, len(shares), pair)
		if cosine := s.Cosine(t, t+lag); !math.IsNaN(cosine) {
			shares[pair] = 1 - cosine
		}
	})
	return max(least, median(shares))
}

// A persistence says how long edges last. It is zero if they hardly do.
type persistence struct {
	// lasting is the share of the edges that last into the next layer, and carried the share of
	// what a pair has in two layers running that is such a remnant.
	lasting, carried float64
}

// newPersistence tells remnants from pairs that are always close.
//
// If a share b of the edges lasts into the next layer, the semivariance at lag 2 is 1 + b times that at lag 1.
// What it gains until they are gone is the remnants.
func newPersistence(ctx context.Context, s *sbm.Series) (none persistence) {
	const (
		lifetimes = 4    // of an edge, after which 2% are left
		slight    = 0.1  // a share that is not worth a copy of the series, and may be noise
		most      = 0.99 // leaves something of a layer that has no new edge
	)
	if s.Len() < FewestLayers {
		return none
	}
	near := semivariance(ctx, s, 1)
	lasting := min(semivariance(ctx, s, 2)/near-1, most)
	far := semivariance(ctx, s, min(int(math.Ceil(lifetimes/(1-lasting))), 3*s.Len()/4))
	if share := ratio(far-near, 1-near); share >= slight && lasting >= slight {
		// It errs high. An edge taken for a remnant is a little evidence lost, but a remnant left in makes one change look like two.
		return persistence{lasting, min(share*(2-min(share, 1)), most)}
	}
	return none
}

// A variogram holds, for each length of a window, the sum over its pairs of layers of their semivariance, in units of that at lag 1.
type variogram []float64

// newVariogram measures at lags that double, and takes the semivariance never to fall.
func newVariogram(ctx context.Context, s *sbm.Series) (sums variogram, atOne float64) {
	atOne, sums = semivariance(ctx, s, 1), make(variogram, s.Len()+1)
	low, high, reach, row := 1.0, 1.0, 1, 0.0
	for lag := 1; lag < s.Len(); lag++ {
		if lag > reach {
			if low, reach = high, 2*reach; reach <= s.Len()/2 {
				high = max(low, semivariance(ctx, s, reach)/atOne)
			}
		}
		row += high + (high-low)*math.Log2(float64(lag)/float64(reach))
		sums[lag+1] = sums[lag] + 2*row
	}
	return sums, atOne
}

// inflation is how many times as much the means of two adjacent windows differ, in variance, as they would with independent layers.
func (v variogram) inflation(first, second int) float64 {
	a, b := float64(first), float64(second)
	variance := (v[first+second]-v[first]-v[second])/(a*b) - v[first]/(a*a) - v[second]/(b*b)
	return max(1, variance/(1/a+1/b))
}
