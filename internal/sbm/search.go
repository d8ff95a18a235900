package sbm

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tenmix/tenmix/internal/store"
)

// A Search is the settings of an estimator.
type Search struct {
	K int // communities
	// Tolerance bounds an eigenvector's relative residual, and the mean change
	// of the nodes' probabilities in a step.
	Tolerance float64
	MaxSteps  int
	Seed      uint64
	Progress  func(doing string)
	// Stages keeps the outcome of each stage, for a rerun to skip it.
	Stages store.Stages
}

const (
	// mostDense is the most communities that have an affinity for each pair. A step then
	// takes about as long as a sweep of the planted model; beyond, it takes longer.
	mostDense = 64
	// startSteps are enough for a start to show whether it leads anywhere.
	startSteps = 10
	// spareWork is the products that take about a tenth of a second. A network
	// gets as many further tries as cost no more.
	spareWork = 200_000_000
)

// A searcher looks for likely partitions, and keeps what one number of communities can lend to another.
type searcher struct {
	model
	Search
	planted *planted
	finest  Partition // of the planted model
	points  []Matrix  // by embedder
}

func (c *Counts) newSearcher(s Search) *searcher {
	return &searcher{model: model{Counts: c}, Search: s, points: make([]Matrix, len(c.embedders()))}
}

// Fit looks for the most likely partition into s.K communities.
func (c *Counts) Fit(ctx context.Context, s Search) (Partition, error) {
	return c.newSearcher(s).fit(ctx, s.K)
}

// FitFrom is [Counts.Fit] from one given start, and no other.
func (c *Counts) FitFrom(ctx context.Context, s Search, start Partition) (Partition, error) {
	if start.K > mostDense {
		return newPlanted(c.graph(), s.Seed).refine(ctx, start), ctx.Err()
	}
	r := c.newSearcher(s)
	r.calibrate(start)
	return r.conclude(ctx, []Partition{r.climb(ctx, start, s)}), ctx.Err()
}

// agglomerate fits the planted model, once.
func (r *searcher) agglomerate(ctx context.Context) (err error) {
	if r.planted == nil {
		r.planted = newPlanted(r.graph(), r.Seed)
		r.finest, err = staged(ctx, r.Search, "joining neighbours", func() (Partition, error) { return r.planted.agglomerate(ctx, r.guide()), nil })
	}
	return err
}

// embed makes sure that an embedding has coordinates enough for k communities.
func (r *searcher) embed(ctx context.Context, number, k int) (err error) {
	if s := r.brief(k, startSteps); r.points[number].Cols < k-1 {
		s.K = k - 1
		r.points[number], err = staged(ctx, s, fmt.Sprint("embedding the nodes, start ", number+1), func() (Matrix, error) {
			return r.embedders()[number](ctx, s), nil
		})
	}
	return err
}

// start returns a rough partition into k communities: from an embedding or, after the last of those, from the planted model.
func (r *searcher) start(ctx context.Context, number, k int) (Partition, error) {
	if number < len(r.points) {
		if err := r.embed(ctx, number, k); err != nil {
			return Partition{}, err
		}
		return clustered(ctx, r.points[number], k, r.Seed)
	}
	if err := r.agglomerate(ctx); err != nil {
		return Partition{}, err
	}
	z := r.planted.cut(ctx, r.finest, k)
	if err := ctx.Err(); err != nil {
		return Partition{}, err
	}
	return r.planted.refine(ctx, z), ctx.Err()
}

// climb returns the peak of the likelihood that a start leads to. From a faint start the probabilities
// may fade to the communities' shares, and a small network then tries again. The caller checks ctx.
func (r *searcher) climb(ctx context.Context, start Partition, s Search) Partition {
	r.assign(ctx, start)
	z := r.refine(ctx, s)
	if z.evidence() > 0 || r.large(start.K) {
		return z
	}
	r.sharpen(ctx, start)
	if sharp := r.refine(ctx, s); !sharp.Vacant {
		return sharp
	}
	r.assign(ctx, z)
	return z
}

// large reports whether the network gets fewer starts and steps: each costs more, and shows more.
func (r *searcher) large(k int) bool { return r.tries(k, startSteps) <= len(r.points) }

// brief returns the settings for a start into k communities: so many steps, or up to three times as many
// if they cost next to nothing. Weak communities take that long to emerge.
func (r *searcher) brief(k, steps int) Search {
	const (
		extended      = 3
		rough, closer = 1e-2, 1e-3 // tolerances
		starts        = 10         // about how many share the spare work
	)
	s, tolerance := r.Search, rough
	if r.tries(k, extended*steps) >= starts {
		steps, tolerance = extended*steps, closer
	}
	s.Tolerance, s.MaxSteps = max(s.Tolerance, tolerance), min(s.MaxSteps, steps)
	return s
}

// tries is how many more searches of so many steps cost next to nothing.
func (r *searcher) tries(k, steps int) int { return spareWork / (steps * r.work(k)) }

// fit climbs from each start and from any known partitions, and then looks for a higher peak near the best.
func (r *searcher) fit(ctx context.Context, k int, known ...Partition) (Partition, error) {
	if k == 1 {
		return r.whole(), ctx.Err()
	} else if k > mostDense {
		return r.start(ctx, len(r.points), k)
	}
	if err := checkMemory(r.nodes, len(r.views), k); err != nil {
		return Partition{}, err
	}
	var peaks []Partition
	for number := -len(known); number <= len(r.points); number++ {
		var start Partition
		var err error
		if number < 0 {
			start = known[-number-1]
		} else if start, err = r.start(ctx, number, k); err != nil {
			return start, err
		}
		r.Progress("raising the likelihood")
		z := r.climb(ctx, start, r.brief(k, startSteps))
		if number == 0 && known == nil && r.calibrate(z) {
			z = r.climb(ctx, start, r.brief(k, startSteps))
		}
		if r.large(k) && r.settles(z, peaks) {
			return r.conclude(ctx, append([]Partition{z}, peaks...)), ctx.Err()
		}
		peaks = append(peaks, z)
	}
	peaks, err := staged(ctx, r.Search, "splitting and merging communities", func() ([]Partition, error) { return r.regroup(ctx, peaks), nil })
	if err != nil {
		return Partition{}, err
	}
	r.assign(ctx, peaks[0])
	return r.conclude(ctx, peaks), ctx.Err()
}

// settles reports whether z, at which the model stands, ends the search of a large network. It must lead the
// other peaks. A wrong peak leaves two communities together, or divides one; or else other starts would not end at it.
func (r *searcher) settles(z Partition, others []Partition) bool {
	const alike = 0.01 // of the evidence
	confirmed := false
	for _, other := range others {
		lead := (z.evidence() - other.evidence()) / math.Abs(z.evidence())
		if confirmed = confirmed || lead < alike; lead < -alike {
			return false
		}
	}
	return z.evidence() > 0 && (confirmed || z.Converged && r.separated())
}

// whole is the partition into one community.
func (r *searcher) whole() Partition {
	return Partition{K: 1, Labels: make([]int, r.nodes), Confidence: slices.Repeat([]float64{1}, r.nodes), Converged: true}
}

// regroup adds to the peaks those that come of splitting every community and merging back to as many,
// and returns all, the likeliest first. That undoes what no single node's move can: two
// communities held as one, and another in two. The caller checks ctx.
func (r *searcher) regroup(ctx context.Context, peaks []Partition) []Partition {
	k, random := peaks[0].K, rand.New(rand.NewPCG(r.Seed, 1))
	rank := func() {
		slices.SortStableFunc(peaks, func(a, b Partition) int { return int(when(b.beats(&a), 1) - when(a.beats(&b), 1)) })
	}
	rank()
	// More communities make more peaks.
	for try := range min(max(r.tries(2*k, startSteps), 2), 4*k) {
		r.sharpen(ctx, peaks[try%2].halved(random))
		r.merge(ctx, k)
		peaks = append(peaks, r.refine(ctx, r.brief(k, startSteps)))
		if rank(); ctx.Err() != nil {
			break
		}
	}
	return peaks
}
