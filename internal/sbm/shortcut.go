package sbm

import (
	"context"
	"fmt"
	"math"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/kmeans"
	"github.com/tenmix/tenmix/internal/linalg"
)

// worthShortcut reports whether the whole search for k communities would take more
// than a few hundredths of a second.
func (g *Counts) worthShortcut(k int) bool { return k*g.work(k) > 500_000 }

// A finding is what came of one cheap start.
type finding struct {
	Embedding Embedding
	Partition Partition
	Precision float64
	Blind     bool // the operator shows too few directions
	// A wrong peak of the likelihood leaves two communities together, or divides one.
	// Separated says that there is no sign of either.
	Separated bool
}

// shortcut looks for communities so well separated that further starts would only find them
// again: in the sum of the layers, and if those cancel, in the sum of their squares.
func (m *model) shortcut(ctx context.Context, s Search) (finding, error) {
	f, err := m.trySketch(ctx, s, normalisedSum, s.K, m.walk)
	if err != nil || !f.Blind || len(m.layers) == 1 || s.K == 1 {
		return f, err
	}
	return m.trySketch(ctx, s, squaredLayers, s.K-1, m.centredSquares)
}

// trySketch refines the start that so many directions of an operator give.
func (m *model) trySketch(ctx context.Context, s Search, start string, count int, newOperator func(context.Context) operator) (finding, error) {
	const steps, restarts = 24, 4
	s.Progress(fmt.Sprintf("finding %d communities in %s", s.K, start))
	f, err := staged(ctx, m.Network, s, "sketching "+start, func() (f finding, err error) {
		sketch := newSketch(ctx, m.size(), count+1, s.Seed, newOperator(ctx))
		err = sketch.advance(ctx, steps, count)
		if f.Precision, f.Blind = m.precision, sketch.settled < count; err != nil || !sketch.gapAfter(count) {
			return f, err
		}
		if !sketch.isNoise(count) && sketch.growth[count] > sketch.growth[count-1]/3 {
			return f, nil // a further direction could rival the last
		}
		points := sketch.points(count)
		ontoSphere(ctx, points)
		clusters, err := kmeans.Cluster(ctx, points, kmeans.Problem{K: s.K, Restarts: restarts, Seed: s.Seed, Initial: true})
		if err != nil {
			return f, err
		}
		s.Progress("raising the likelihood")
		s.bold, s.MaxSteps = true, s.Initial().MaxSteps
		refine := func() bool {
			m.assign(ctx, clusters.Labels, s.K)
			f.Partition = m.refine(ctx, s)
			return f.Partition.Converged && m.distinct()
		}
		if !refine() || m.recalibrate(ctx, f.Partition) && !refine() {
			return f, ctx.Err()
		}
		f.Partition.Start, f.Separated, f.Precision = start, true, m.precision
		f.Embedding, err = m.embedReach(ctx)
		return f, err
	})
	m.precision = f.Precision
	return f, err
}

// distinct reports whether the edges tell every two communities apart by more
// than a bit for each of their nodes, which is more than halving one could gain.
func (m *model) distinct() bool {
	distinct := true
	eachMerger(m.edges, func(a, b int, cost float64) {
		distinct = distinct && cost > math.Ln2*float64(m.size())*(m.shares[a]+m.shares[b])
	})
	return distinct
}

// embedReach is DC-MASE's embedding with the communities as a guess at every
// eigenvector and singular vector, each improved by one product. It uses up the model.
func (m *model) embedReach(ctx context.Context) (Embedding, error) {
	n, k, width := m.q.Rows, m.q.Cols, m.reach.Cols
	right := kernel.Over(sumRuns(ctx, n, n*width, width*k, func(_ *none, sums []float64, from, to int) {
		reach := rows(m.reach, from, to)
		for at := 0; at < len(reach.Data); at += k {
			row := reach.Data[at : at+k]
			toUnitLength(row, square(row), 0)
		}
		kernel.MulT(kernel.Over(sums, k, width), rows(m.q, from, to), reach.Tile())
	}), k, width).Transposed()
	scales := make([]float64, k) // give the columns of q length 1
	for c, share := range m.shares {
		scales[c] = 1 / math.Sqrt(share*float64(n))
	}
	scaleColumns(right, scales)
	eachRun(ctx, n, n*width, func(from, to int) {
		kernel.Mul(cleared(m.next, from, to), rows(m.reach, from, to), right.Tile())
	})
	comm.Sum(m.comm, m.next.Data)
	vectors, values, err := linalg.Leading(ctx, m.next, linalg.Subspace{Rank: k})
	for j, square := range values {
		values[j] = math.Sqrt(square)
	}
	return Embedding{vectors, values, true}, err
}
