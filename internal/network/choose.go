package network

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
)

const (
	// MostChosen bounds the number of communities that [Counts.Choose] considers.
	MostChosen   = 48
	firstCeiling = 12
	folds        = 10
	// enoughHeldOut is the number of held-out cells that makes further folds needless.
	enoughHeldOut = 50_000
	// doubt is by how many standard errors more communities must predict better.
	doubt = 2
)

// Choose returns the fewest communities that predict held-out edges about as
// well as any number does. It fits too many, and merges them one pair at a
// time; if nearly all were needed, it starts again from twice as many.
func (g *Counts) Choose(ctx context.Context, s Search) (int, error) {
	most := max(1, min(MostChosen, g.size()/2))
	for s.K = min(firstCeiling, most); ; s.K = min(2*s.K, most) {
		if err := g.CheckMemory(s.K); err != nil {
			return 0, err
		}
		scores := kernel.NewMatrix(s.K, g.size())
		for fold := 0; fold < folds && fold*g.cells() < folds*enoughHeldOut; fold++ {
			s.Progress(fmt.Sprintf("choosing among up to %d communities, round %d", s.K, fold+1))
			if err := g.scoreFold(ctx, s, fold, scores); err != nil {
				return 0, err
			}
		}
		if k := fewestGood(scores); 4*k <= 3*s.K || s.K == most {
			return k, nil
		}
	}
}

// scoreFold fits the network without one fold of the pairs of nodes. To row k-1
// of scores it adds how well k communities predict each node's edges in that
// fold. A pair is held out in all layers, which may well repeat each other.
func (g *Counts) scoreFold(ctx context.Context, s Search, fold int, scores Matrix) error {
	part := func(held bool) (*Network, error) {
		return g.rewritten(ctx, func(a layer) layer {
			return a.filtered(func(i, j int32, _ float64) bool { return (foldOf(i, j, s.Seed) == fold) == held })
		})
	}
	test, err := part(true)
	if err != nil {
		return err
	}
	train, err := part(false)
	if err != nil {
		return err
	}
	s.Progress = func(string) {}
	joint, err := train.Embed(ctx, s.Rough())
	if err != nil {
		return err
	}
	m := &model{Counts: &Counts{train, g.precision}}
	found, err := m.refineStarts(ctx, s.Rough(), joint)
	if err != nil {
		return err
	}
	m.assign(ctx, likeliest(found).Labels, s.K)
	for ; m.q.Cols > 1 && ctx.Err() == nil; m.merge(ctx) { // one community predicts nothing
		m.relax(ctx, s, 10)
		m.predict(ctx, test, scores.Row(m.q.Cols-1))
	}
	return ctx.Err()
}

// foldOf hashes a pair of nodes, with the finaliser of SplitMix64.
func foldOf(i, j int32, seed uint64) int {
	h := (uint64(min(i, j))<<32 | uint64(max(i, j))) + (seed+1)*0x9e3779b97f4a7c15
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return int((h ^ h>>31) % folds)
}

// predict adds to each node's score the log lift of its edges in test.
func (m *model) predict(ctx context.Context, test *Network, scores []float64) {
	k := m.q.Cols
	eachRun(ctx, test.size(), k*test.cells(), func(from, to int) {
		var lifts Matrix
		for l := range test.layers {
			lifts.Reset(to-from, k)
			kernel.Mul(lifts, rows(m.q, from, to), m.lift.Part(0, l*k, k, k).Tile())
			for i := from; i < to; i++ {
				others, weights := test.layers[l].row(i)
				for c, j := range others {
					scores[i] += weights[c] * math.Log(floats.Dot(lifts.Row(i-from), m.q.Row(int(j))))
				}
			}
		}
	})
}

// fewestGood returns the least k whose scores are not clearly below the best.
func fewestGood(scores Matrix) int {
	totals := make([]float64, scores.Rows)
	for k := range totals {
		totals[k] = sum(scores.Row(k))
	}
	best, gaps := floats.MaxIdx(totals), make([]float64, scores.Cols)
	for k := range best {
		gap := totals[best] - totals[k]
		floats.AddConst(-gap/float64(len(gaps)), floats.SubTo(gaps, scores.Row(best), scores.Row(k)))
		// Each edge is scored at both its ends, which doubles the variance.
		if gap <= doubt*math.Sqrt(2*floats.Dot(gaps, gaps)) {
			return k + 1
		}
	}
	return best + 1
}
