package sbm

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// MostChosen bounds the number of communities that [Counts.Choose] considers.
const MostChosen = 48

// Rungs are the numbers of communities that get starts of their own. Those
// between are reached by merging down from the next.
var (
	closeRungs = []int{2, 3, 4, 6, 8, surely, 16, 24, 32, MostChosen}
	wideRungs  = []int{surely, 24, MostChosen}
)

const (
	// surely is the rung up to which the search always goes: where communities are
	// weak, too few of them may be less likely than none.
	surely = 12
	// logBayesFactor is the log odds by which more communities must be more likely.
	logBayesFactor = 3
	// trifle is the share of the mean community's gain that each must add. With
	// enough edges, the least misfit of the Poisson law is beyond doubt.
	trifle = 0.02
)

// Choose returns a partition into the fewest communities that are about as
// likely as any number, with the model's parameters integrated out.
func (g *Counts) Choose(ctx context.Context, s Search) (Partition, error) {
	type outcome struct {
		Choice    Partition
		Precision float64 // which the search may lower
	}
	o, err := staged(ctx, g.Network, s, "choosing", func() (outcome, error) {
		z, err := g.choose(ctx, s)
		return outcome{z, g.precision}, err
	})
	g.precision = o.Precision
	return o.Choice, err
}

func (g *Counts) choose(ctx context.Context, s Search) (Partition, error) {
	l := ladder{model: &model{Counts: g}, Search: s}
	most, rungs, large := g.size()/2, closeRungs, g.large()
	if large {
		rungs = wideRungs
	}
	l.MaxSteps = min(s.Initial().MaxSteps, max(5, 80_000_000/g.work(1)))
	if separated, err := l.trySeparated(ctx); err != nil {
		return Partition{}, err
	} else if separated {
		return l.choice(), nil
	}
	for _, k := range rungs {
		if top := len(l.best); top >= most || top >= surely && 4*l.choice().K <= 3*top {
			break
		}
		if err := l.addRung(ctx, min(k, most)); err != nil {
			return Partition{}, err
		}
		if len(l.best) == min(surely, most) && g.recalibrate(ctx, l.choice()) {
			l.best = nil
			for _, starts := range l.starts {
				l.climb(ctx, starts)
			}
		}
	}
	if l.best == nil {
		return l.whole(ctx), ctx.Err()
	}
	if z := l.choice(); z.K > 1 && !large { // a second chance for the numbers around it
		l.split(ctx, l.Search, z.halved(rand.New(rand.NewPCG(s.Seed, 2))))
		l.descend(ctx, z.K-2, z.Start)
	}
	return l.choice(), ctx.Err()
}

// A ladder holds the likeliest partition so far into each number of communities.
type ladder struct {
	*model
	Search
	best   []Partition   // into 1, 2, ... communities
	starts [][]Partition // by rung
}

// whole is the partition into one community.
func (l *ladder) whole(ctx context.Context) Partition {
	l.assign(ctx, make([]int, l.size()), 1)
	return l.refine(ctx, l.Search)
}

func (l *ladder) addRung(ctx context.Context, k int) error {
	if err := l.CheckMemory(k); err != nil {
		return err
	}
	l.Progress(fmt.Sprintf("trying up to %d communities", k))
	s := l.Initial()
	s.K, s.Progress = k, func(string) {}
	joint, err := l.Embed(ctx, s)
	if err != nil {
		return err
	}
	starts, err := l.Counts.starts(ctx, s, joint)
	if err != nil {
		return err
	}
	l.starts = append(l.starts, starts)
	l.climb(ctx, starts)
	return ctx.Err()
}

// climb refines the starts of a rung, and merges the best down to the rung before.
func (l *ladder) climb(ctx context.Context, starts []Partition) {
	if l.best == nil {
		l.best = []Partition{l.whole(ctx)}
	}
	below := len(l.best)
	z := l.refineAll(ctx, l.Search, starts)[0]
	l.reserve(z.K)
	l.best[z.K-1] = z
	l.assign(ctx, z.Labels, z.K)
	l.descend(ctx, below, z.Start)
}

// reserve makes room for partitions into up to k communities.
func (l *ladder) reserve(k int) {
	for len(l.best) < k {
		l.best = append(l.best, Partition{Likelihood: math.Inf(-1)})
	}
}

// descend merges the model down to k communities, and keeps what is better on the way.
func (l *ladder) descend(ctx context.Context, k int, start string) {
	better := stagedSteps(ctx, l.model, l.Search, fmt.Sprint("merging ", l.q.Cols, k, len(l.best)), func() (better []Partition) {
		for l.q.Cols > max(k, 2) && ctx.Err() == nil {
			l.merge(ctx)
			if z := l.refine(ctx, l.Search); z.K <= len(l.best) && z.beats(&l.best[z.K-1]) {
				better = append(better, z)
			}
		}
		return better
	})
	for _, z := range better {
		z.Start = start
		l.best[z.K-1] = z
	}
}

// choice goes up the ladder, to each partition that clearly beats the last it took.
func (l *ladder) choice() Partition {
	top := slices.MaxFunc(l.best, func(a, b Partition) int { return cmp.Compare(a.Likelihood, b.Likelihood) })
	price := trifle * (top.Likelihood - l.best[0].Likelihood) / float64(top.K)
	choice := l.best[0]
	for _, z := range l.best {
		if z.Likelihood > choice.Likelihood+logBayesFactor+price*float64(z.K-choice.K) {
			choice = z
		}
	}
	return choice
}
