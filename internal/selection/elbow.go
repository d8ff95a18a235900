package selection

import (
	"context"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/tenmix/tenmix/internal/linalg"
)

// elbowWindow is how many singular values the elbow looks at. It moves with that number.
const elbowWindow = 20

// unfoldingSpectra returns the leading singular values of each set's unfolding.
func (sel *Selector) unfoldingSpectra(ctx context.Context) ([][]float64, error) {
	const tolerance, maxPasses = 0.05, 12 // a value's error is about the square of its residual
	windows := sel.X.Shape()
	for k, n := range windows {
		windows[k] = min(n, elbowWindow)
	}
	solvers := sel.NewSolvers(ctx, windows, tolerance, maxPasses)
	if _, err := sel.SolveGrams(ctx, sel.Filled.Gram(sel.Squares), solvers, true); err != nil {
		return nil, err
	}
	spectra := make([][]float64, len(solvers))
	for s, solver := range solvers {
		for _, square := range solver.Values {
			spectra[s] = append(spectra[s], math.Sqrt(max(0, square)))
		}
		spectra[s] = spectra[s][:max(1, sel.Supported(solver.Values))]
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
