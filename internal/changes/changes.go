// Package changes follows the communities of a network through time: when their affinities changed, and who moved.
//
// Each node's community is a sticky hidden Markov chain, and the affinities are constant between change points.
// The two are fitted in turn. Neither takes the layers for independent draws: the noise is measured on the series itself.
package changes

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tenmix/tenmix/internal/memory"
	"github.com/tenmix/tenmix/internal/sbm"
)

// level is the chance of reporting a change, of either kind and at any time, where there is none.
const level = 0.01

// A Series is a network's layers in the order of a calendar.
type Series struct {
	network *sbm.Network
	Calendar
	persistence
	counts *sbm.Series // less the remnants
}

// NewSeries measures how long the edges of a network last.
func NewSeries(ctx context.Context, g *sbm.Network, c Calendar) (*Series, error) {
	damped := g.Damped(ctx, c.Layers)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	s := &Series{network: g, Calendar: c, persistence: newPersistence(ctx, damped)}
	s.counts = damped.Fresh(ctx, s.carried)
	return s, ctx.Err()
}

// Pooled returns a few sums of layers, whose communities are the start of [Series.Follow].
func (s *Series) Pooled(ctx context.Context) (*sbm.Counts, error) {
	const runs = 8 // enough to show communities that last a part of the time, or whose affinities turn about
	return s.counts.Pooled(ctx, min(runs, s.counts.Len()))
}

// A Start is the communities that the whole series has.
type Start struct {
	sbm.Partition
	// Finest, if set, is the finest level within the partition, and says that the number of communities is open.
	// A community that lasts only a part of the time is seldom the most marked, so it is among these.
	Finest *sbm.Partition
	// Precision is what a count of 1 is worth as evidence.
	Precision float64
}

// Follow lets the nodes move, and the communities merge and part.
func (s *Series) Follow(ctx context.Context, start Start, progress func(string)) (*History, error) {
	first := cmp.Or(start.Finest, &start.Partition)
	const nodeBytes, blockBytes = 32, 64
	n, k, layers := s.counts.Nodes, first.K, s.counts.Len()
	bytes := float64(layers) * (nodeBytes*float64(n) + blockBytes*float64(s.counts.Signs*k)*float64(k))
	if err := memory.Budget(0).Check(bytes, fmt.Sprintf("%d communities of %d nodes in %d layers", k, n, layers)); err != nil {
		return nil, err
	}
	m := newTracker(s.counts, s.Calendar, *first, start.Precision)
	m.thrifty = start.Finest != nil
	tables, cuts, err := s.alternate(ctx, m, progress)
	if err == nil && first.K > start.K && m.coarsen(start.Partition) {
		tables, cuts, err = s.alternate(ctx, m, progress)
	}
	if err != nil {
		return nil, err
	}
	return newHistory(m, tables, cuts, s.lasting), nil
}

// alternate finds the changes of affinity given the nodes' paths, and the paths given the changes, until neither changes.
func (s *Series) alternate(ctx context.Context, m *tracker, progress func(string)) (b *tables, cuts []point, err error) {
	const rounds = 3
	for round, moved := 0, true; moved && ctx.Err() == nil; round++ {
		progress("looking for changes")
		if rates := s.network.Rates(ctx, s.Layers, m.labels, m.k, s.carried); ctx.Err() == nil {
			b = newTables(ctx, rates, m.labels, m.k)
		}
		if ctx.Err() != nil {
			break
		}
		last := cuts
		if cuts = b.segment(ctx, m.waves); round == rounds || round > 0 && m.settled && slices.Equal(epochs(m.Len(), cuts, m.waves), epochs(m.Len(), last, m.waves)) {
			break
		}
		progress("following the nodes")
		moved = m.follow(ctx, cuts, b.oddities)
	}
	return b, cuts, ctx.Err()
}

// A point is the first layer after a change, and the chance of as strong a sign of one anywhere in a series that has none.
type point struct {
	at int
	p  float64
	// window is the layers in which a change of affinity is clearest.
	window span
}

// A span is the layers from one up to, but without, another.
type span struct{ from, to int }

// epochs cuts so many layers at some points.
func epochs(layers int, points ...[]point) (spans []span) {
	bounds := []int{0, layers}
	for _, p := range slices.Concat(points...) {
		bounds = append(bounds, p.at)
	}
	slices.Sort(bounds)
	bounds = slices.Compact(bounds)
	for e, to := range bounds[1:] {
		spans = append(spans, span{bounds[e], to})
	}
	return spans
}
