package selection

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/observed"
	"github.com/tenmix/tenmix/internal/rank"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/tucker"
)

// Folds are the cells of some data in parts, any of which can be held out.
type Folds interface {
	// Pilot returns the fit of rank 1.
	Pilot(ctx context.Context) *tucker.Fit
	// OfCounts reports whether the loss is Pearson's.
	OfCounts() bool
	// Cells counts those that a pass visits.
	Cells() float64
	// Round improves a start on all cells but a fold's, and returns beside it the core that the
	// fold gives the same loadings. In each, the pilot stands in for the cells that are left out.
	Round(ctx context.Context, fold int, pilot, start *tucker.Fit) (train *tucker.Fit, test []float64, err error)
}

const (
	firstTrial  = 5
	maxRounds   = 12
	largestCore = 1 << 16
)

// enoughCells is how many a test should have in all. Smaller data hold out more folds, each in turn.
const enoughCells = 50_000

// Seed draws the folds. It is not the user's, so that the ranks belong to the data.
const Seed = 0

// search goes in rounds. Leaving cells out adds noise in proportion to what the pilot misses of
// them, so each round takes what the last found for its pilot, and sees deeper.
// A fold's pilot too has never seen that fold.
func search(ctx context.Context, sw *tucker.Sweeper, folds Folds) (curves []Curve, err error) {
	pilots := slices.Repeat([]*tucker.Fit{folds.Pilot(ctx)}, int(min(store.Folds, math.Ceil(enoughCells*store.Folds/folds.Cells()))))
	starts, trial := slices.Clone(pilots), affordable(sw.Data, slices.Repeat([]int{firstTrial}, len(sw.Sets)))
	for round := range uint64(maxRounds) {
		sw.Progress(fmt.Sprintf("choosing ranks, round %d", round+1))
		byFold := make([][]Curve, len(sw.Sets))
		for fold, start := range starts {
			train, test, err := folds.Round(ctx, fold, pilots[fold], start.Resized(ctx, sw.ByMode(trial), Seed+round))
			if err != nil {
				return nil, err
			}
			own, ordered, err := compare(ctx, sw.Data, train, test)
			if err != nil {
				return nil, err
			}
			starts[fold] = ordered
			for s, curve := range own {
				byFold[s] = append(byFold[s], curve)
			}
		}
		before, next, promising, settled := curves, []int{}, []int{}, round > 0
		curves = nil
		for s := range byFold {
			curve := mean(byFold[s])
			curve.ofCounts, curve.centred = folds.OfCounts(), isContrast(starts[0].Loadings(&sw.Sets[s]))
			curves, next, promising = append(curves, curve), append(next, curve.reach()), append(promising, curve.borneBy(1))
			settled = settled && curve.repeats(&before[s])
		}
		next = affordable(sw.Data, next)
		if settled && slices.EqualFunc(next, trial, func(wanted, had int) bool { return wanted <= had }) {
			break
		}
		for fold, start := range starts {
			pilots[fold] = start.Resized(ctx, sw.ByMode(promising), 0)
		}
		trial = next
	}
	return curves, nil
}

// isContrast reports whether the first column has much weight of both signs.
func isContrast(u kernel.Matrix) bool {
	first := mat.Col(nil, 0, u.Dense())
	return math.Abs(floats.Sum(first)) < floats.Norm(first, 1)/2
}

// repeats reports whether a curve gives the level of an earlier one, and is not much more precise.
func (c *Curve) repeats(earlier *Curve) bool {
	level, _ := c.Level()
	before, _ := earlier.Level()
	return level == before && c.Errors[level-1] > earlier.Errors[level-1]/math.Sqrt2
}

// affordable lowers ranks to their sets' sizes and then, the highest first, until the core is small enough.
func affordable(d *observed.Data, ranks []int) []int {
	ranks = slices.Clone(ranks)
	for s, set := range d.Sets {
		ranks[s] = min(ranks[s], set.Active)
	}
	for rank.Others(d.ByMode(ranks), -1) > largestCore {
		ranks[slices.Index(ranks, slices.Max(ranks))]--
	}
	return ranks
}
