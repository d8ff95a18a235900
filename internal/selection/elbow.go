package selection

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/tucker"
)

// elbowWindow is how many singular values the elbow looks at. It moves with that number.
const elbowWindow = 20

// ByElbow fills in the ranks that are 0 as the paper does, from the singular values of the unfoldings.
func ByElbow(ctx context.Context, sw *tucker.Sweeper, given []int) (*Choice, error) {
	spectra, err := unfoldingSpectra(ctx, sw)
	if err != nil {
		return nil, err
	}
	c, ranks := &Choice{Rules: slices.Repeat([]Rule{Elbow}, len(spectra))}, []int{}
	for _, values := range spectra {
		c.Curves, ranks = append(c.Curves, Curve{Strengths: floats.MulTo(make([]float64, len(values)), values, values)}), append(ranks, secondElbow(values))
	}
	return c, c.adopt(sw.Data, given, ranks)
}

// unfoldingSpectra returns the leading singular values of each set's unfolding.
func unfoldingSpectra(ctx context.Context, sw *tucker.Sweeper) ([][]float64, error) {
	const tolerance, maxPasses = 0.05, 12 // a value's error is about the square of its residual
	windows := sw.X.Shape()
	for k, n := range windows {
		windows[k] = min(n, elbowWindow)
	}
	solvers := sw.NewSolvers(ctx, windows, tolerance, maxPasses)
	if _, err := sw.SolveGrams(ctx, sw.Filled.Gram(sw.Squares), solvers, true); err != nil {
		return nil, err
	}
	spectra := make([][]float64, len(solvers))
	for s, solver := range solvers {
		for _, square := range solver.Values {
			spectra[s] = append(spectra[s], math.Sqrt(max(0, square)))
		}
		spectra[s] = spectra[s][:max(1, sw.Supported(solver.Values))]
	}
	return spectra, nil
}

// secondElbow is the elbow of the values that follow the first elbow, which in
// data of one sign mostly sets the overall level apart.
func secondElbow(values []float64) int {
	first := elbow(values)
	return first + elbow(values[first:])
}

// elbow is the rule of Zhu and Ghodsi: the cut of falling values into two normal
// samples of one variance that makes them most likely.
func elbow(values []float64) int {
	scatter := func(part []float64) float64 {
		return stat.MomentAbout(2, part, linalg.Sum(part)/float64(len(part)), nil) * float64(len(part))
	}
	best, least := len(values), math.Inf(1)
	for cut := 1; cut < len(values); cut++ {
		if within := scatter(values[:cut]) + scatter(values[cut:]); within < least {
			best, least = cut, within
		}
	}
	return best
}
