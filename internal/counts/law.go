package counts

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/store"
)

// A Law ties a cell to the Poisson number of events behind it.
type Law interface {
	// Ratio replaces each rate by the events to be expected behind its cell, over the rate.
	// It is the slope of the cell's log-likelihood, plus 1.
	Ratio(rates, cells []float64)
	// Curvature replaces each rate by minus the second derivative of that log-likelihood.
	Curvature(rates, cells []float64)
	// Likelihood returns the sum of the log-likelihoods of cells above 0, plus their rates.
	Likelihood(rates, cells []float64) float64
}

// leastRate keeps the ratios finite.
const leastRate = 1e-100

// once is the law of a cell that counts its events.
type once struct{}

var poisson Law = once{}

func (once) Ratio(rates, cells []float64) {
	for c, x := range cells {
		rates[c] = x / (rates[c] + leastRate)
	}
}

func (once) Curvature(rates, cells []float64) {
	for c, x := range cells {
		rates[c] = x / (rates[c]*rates[c] + leastRate)
	}
}

func (once) Likelihood(rates, cells []float64) (sum float64) {
	for c, x := range cells {
		sum += x * math.Log(rates[c]+leastRate)
	}
	return sum
}

// presence is the law of a cell that says only whether there was an event: 1 - exp(-rate).
// Hubs that are linked to nearly all then do not pass for a community.
type presence struct{}

// odds is exp(rate) - 1 up to the fifth power, which is nearer than a rate can be known.
func odds(rate float64) float64 {
	return leastRate + rate*(1+rate*(1.0/2+rate*(1.0/6+rate*(1.0/24+rate/120))))
}

func (presence) Ratio(rates, _ []float64) {
	for c, rate := range rates {
		rates[c] = 1 + 1/odds(rate)
	}
}

func (presence) Curvature(rates, _ []float64) {
	for c, rate := range rates {
		against := 1 / odds(rate)
		rates[c] = against * (1 + against)
	}
}

func (presence) Likelihood(rates, _ []float64) (sum float64) {
	for _, rate := range rates {
		sum += rate - math.Log1p(1/odds(rate))
	}
	return sum
}

// bursts is the law of a cell that adds up bursts, whose sizes follow the logarithmic series
// with the mean (exp(L) - 1) / L. The cell is then negative binomial, with the shape rate / L.
type bursts float64

// The range of L: from counts that cannot be told from Poisson's, to amounts without a unit.
const leastBursts, mostBursts bursts = 1e-4, 40

func (l bursts) meanSize() float64 { return math.Expm1(float64(l)) / float64(l) }

// bisect finds where a test turns false.
func bisect(steps int, below func(bursts) bool) bursts {
	low, high := leastBursts, mostBursts
	middle := func() bursts { return bursts(math.Sqrt(float64(low * high))) }
	for range steps {
		if below(middle()) {
			low = middle()
		} else {
			high = middle()
		}
	}
	return middle()
}

func burstsOfSize(mean float64) bursts {
	return bisect(50, func(l bursts) bool { return l.meanSize() < mean })
}

func (l bursts) Ratio(rates, cells []float64) { kernel.Bursts(rates, cells, 1/float64(l)) }

func (l bursts) Curvature(rates, cells []float64) {
	for c, x := range cells {
		r, more := rates[c]/float64(l)+leastRate, max(x, 1)-1
		rates[c] = (1/(r*r) + more/((r+0.5)*(r+0.5+more))) / float64(l*l)
	}
}

func (l bursts) Likelihood(rates, cells []float64) (sum float64) {
	perUnit := math.Log(-math.Expm1(-float64(l)))
	for c, x := range cells {
		// The integral in r of the ratio, by Stirling's series.
		r, more := rates[c]/float64(l)+leastRate, max(x, 1)-1
		sum += math.Log(r) + (r+0.5)*math.Log1p(more/(r+0.5)) + more*math.Log(r+0.5+more) + (more+1)*perUnit
	}
	return sum
}

// fitLaw returns the likeliest law if the rates are in proportion to m, and the events that the cells then hold.
func (d *Data) fitLaw(ctx context.Context, m *store.LowRank) (Law, float64, error) {
	if d.binary {
		return presence{}, d.total, nil
	}
	expected, err := d.expected(ctx, m)
	const halvings = 8 // which leave L within 5%
	l := bisect(halvings, func(l bursts) bool {
		if err != nil {
			return false
		}
		var found []float64
		events := d.total / l.meanSize()
		found, err = d.cells.Sum(ctx, m, 1, func(sums, rates, cells []float64) {
			floats.Scale(events/expected, rates)
			toEvents(l, rates, cells)
			sums[0] += floats.Sum(rates)
		})
		return err == nil && found[0] < events
	})
	return l, d.total / l.meanSize(), err
}

// toEvents replaces rates by the events behind their cells.
func toEvents(l Law, rates, cells []float64) {
	var ratios [store.BatchCells]float64
	for c, rate := range rates {
		rates[c] = max(rate, leastRate)
	}
	l.Ratio(ratios[:copy(ratios[:], rates)], cells)
	floats.Mul(rates, ratios[:len(rates)])
}

// NewLaw returns the law of 0/1 data, or else that of bursts with this mean size.
func NewLaw(binary bool, burst float64) Law {
	if binary {
		return presence{}
	}
	return burstsOfSize(burst)
}
