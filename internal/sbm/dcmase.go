package sbm

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/kmeans"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/partition"
)

// An Embedding gives each node a row, the same for all of a community but for noise.
type Embedding struct {
	Vectors   Matrix    // orthonormal columns
	Values    []float64 // singular values
	Converged bool
}

// Embed is DC-MASE up to its k-means, for a network without direction: each layer's scaled eigenvectors, their
// rows of length 1, side by side; and of those the leading singular vectors.
func (g *Network) Embed(ctx context.Context, s Search) (Embedding, error) {
	if err := checkMemory(len(g.Nodes), len(g.layers), s.K); err != nil {
		return Embedding{}, err
	}
	return staged(ctx, s, "embedding the layers", func() (Embedding, error) { return g.embedJointly(ctx, s) })
}

func (g *Network) embedJointly(ctx context.Context, s Search) (Embedding, error) {
	joined := kernel.NewMatrix(len(g.Nodes), len(g.layers)*s.K)
	part := func(l int) Matrix { return joined.Part(0, l*s.K, joined.Rows, s.K) }
	converged := slices.Repeat([]bool{true}, len(g.layers))
	from, to := comm.Share(g.comm, len(g.layers))
	// The layers share their communities, so the first gives the rest a head
	// start. The second would rather start afresh than leave a thread idle.
	var guess Matrix
	guessed := make(chan struct{})
	err := parallel.With(ctx, len(g.layers), func(w *workspace, l int) {
		var start Matrix
		if l > 1 {
			<-guessed
			start = guess
		}
		if from <= l && l < to {
			converged[l] = g.layers[l].out.embed(ctx, w, part(l), s, start)
		}
		if l == 0 {
			guess = blurred(part(0), s.Seed)
			comm.Sum(g.comm, guess.Data)
			close(guessed)
		}
		ontoSphere(ctx, part(l))
	})
	if err != nil {
		return Embedding{}, err
	}
	comm.Sum(g.comm, joined.Data)
	vectors, values, err := linalg.Leading(ctx, joined, linalg.Subspace{Rank: s.K})
	return Embedding{vectors, values, !comm.Any(g.comm, slices.Contains(converged, false))}, err
}

// embed writes to out the layer's eigenvectors of largest magnitude, each times
// the root of that magnitude. It reports whether they converged.
func (a *sparse) embed(ctx context.Context, w *workspace, out Matrix, s Search, guess Matrix) bool {
	nodes := a.occupied()
	if len(nodes) == 0 {
		return true
	}
	core := a.among(nodes)
	if s.K = min(s.K, len(nodes)); len(nodes) < a.size() {
		guess = gathered(guess, nodes)
	}
	vectors, roots, converged := w.dominant(ctx, len(nodes), s, guess, func(c *Matrix, v Matrix) { core.multiply(ctx, c, v) })
	// A component holds a whole number of eigenvectors. If none, its rows are
	// the solver's error, which must not be scaled up to length 1.
	parts, count := core.components()
	held := make([]float64, count)
	for place, part := range parts {
		held[part] += square(vectors.Row(place))
	}
	for place, i := range nodes {
		if held[parts[place]] > s.Tolerance {
			floats.MulTo(out.Row(int(i))[:s.K], vectors.Row(place), roots)
		}
	}
	return converged
}

// occupied lists the nodes that the solver must see: those with cells, or all
// if leaving the others out would save little.
func (a *sparse) occupied() []int32 {
	all, busy := make([]int32, 0, a.size()), make([]int32, 0, a.size())
	for i := range int32(a.size()) {
		if all = append(all, i); a.starts[i] < a.starts[i+1] {
			busy = append(busy, i)
		}
	}
	if 4*len(busy) > 3*len(all) {
		return all
	}
	return busy
}

// gathered returns the given columns of m.
func gathered(m Matrix, columns []int32) Matrix {
	out := kernel.NewMatrix(m.Rows, len(columns))
	for i := range m.Rows {
		for place, j := range columns {
			out.Row(i)[place] = m.Row(i)[j]
		}
	}
	return out
}

// Cluster is the k-means that ends DC-MASE. The confidence is that under round
// Gaussian clusters with one variance.
func (e Embedding) Cluster(ctx context.Context, seed uint64) (Partition, error) {
	points := e.Vectors
	// The authors' code restarts 100 times. Many points leave few local optima.
	restarts := min(max(250_000/points.Rows, 20), 100)
	found, err := kmeans.Cluster(ctx, points, kmeans.Problem{K: points.Cols, Restarts: restarts, Seed: seed})
	if err != nil {
		return Partition{}, err
	}
	z := Partition{K: points.Cols, Labels: found.Labels, Confidence: make([]float64, points.Rows), Converged: e.Converged}
	variance := max(found.Loss/float64(len(points.Data)), 1e-100)
	odds, gap := make([]float64, points.Cols), make([]float64, points.Cols)
	for i, label := range z.Labels {
		for c := range odds {
			floats.SubTo(gap, points.Row(i), found.Centres.Row(c))
			odds[c] = -floats.Dot(gap, gap) / (2 * variance)
		}
		partition.Softmax(odds)
		z.Confidence[i] = odds[label]
	}
	return z, nil
}
