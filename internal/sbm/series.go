package sbm

import (
	"context"
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/parallel"
)

// A Series is some layers of a network in order, without self-loops or missing cells. Each has its
// positive edges and then, if the network has any, the magnitudes of its negative ones.
// Its methods leave it to the caller to check ctx.
type Series struct {
	Nodes int
	Signs int // 1 or 2
	// Ends is 2 with direction, where a node sees an edge as its source or as its target, and otherwise 1.
	Ends   int
	layers [][]layer
}

// Volumes returns each layer's sum of magnitudes between two nodes, over the largest magnitude of all.
func (g *Network) Volumes() []float64 {
	volumes, largest := make([]float64, len(g.layers)), g.largest()
	for l, a := range g.layers {
		out, _ := a.withoutLoops().degrees()
		volumes[l] = linalg.Sum(out) * (a.unit / largest)
	}
	return volumes
}

// Damped returns the given layers as [Network.Counts] takes them.
func (g *Network) Damped(ctx context.Context, layers []int) *Series {
	return g.series(ctx, layers, func(_ int, a layer) []layer { return a.counted() })
}

func (g *Network) series(ctx context.Context, layers []int, bySign func(t int, a layer) []layer) *Series {
	s := &Series{Nodes: len(g.Nodes), Signs: 1 + int(when(g.Signed(), 1)), Ends: 1 + int(when(g.Directed(), 1)), layers: make([][]layer, len(layers))}
	none := noEdges(s.Nodes)
	_ = parallel.For(ctx, len(layers), func(t int) {
		s.layers[t] = append(bySign(t, g.layers[layers[t]]), layer{out: none, in: none})[:s.Signs]
	})
	return s
}

// Len is the number of layers.
func (s *Series) Len() int { return len(s.layers) }

// Row returns node i's edges of one sign in layer t: those that leave it, or at end 1 those that arrive.
// The weights are nil if all are 1.
func (s *Series) Row(t, sign, end, i int) (others []int32, weights []float64) {
	if end == 1 {
		return s.layers[t][sign].in.row(i)
	}
	return s.layers[t][sign].out.row(i)
}

// Blocks returns the weight from each of k communities to each in layer t, row by row, for one sign
// after the other. Without direction an edge counts from both its ends.
func (s *Series) Blocks(t int, labels []int, k int) []float64 {
	blocks := make([]float64, s.Signs*k*k)
	for sign, a := range s.layers[t] {
		for i, from := range labels {
			row := blocks[(sign*k+from)*k:][:k]
			others, weights := a.out.row(i)
			for cell, j := range others {
				row[labels[j]] += weights.at(cell)
			}
		}
	}
	return blocks
}

// Squares returns the sum of the squared weights of layer t.
func (s *Series) Squares(t int) (squares float64) {
	for _, a := range s.layers[t] {
		squares += a.out.squares()
	}
	return squares
}

// Cosine says how alike two layers are, pair by pair.
func (s *Series) Cosine(t, u int) float64 {
	product, row := 0.0, make([]float64, s.Nodes)
	for sign, a := range s.layers[t] {
		for i := range s.Nodes {
			these, theirs := a.out.row(i)
			those, others := s.layers[u][sign].out.row(i)
			for cell, j := range these {
				row[j] = theirs.at(cell)
			}
			for cell, j := range those {
				product += row[j] * others.at(cell)
			}
			for _, j := range these {
				row[j] = 0
			}
		}
	}
	return product / math.Sqrt(s.Squares(t)*s.Squares(u))
}

// Fresh returns the series less a share of the weight that each pair has kept from the layer before.
func (s *Series) Fresh(ctx context.Context, share float64) *Series {
	if share == 0 {
		return s
	}
	fresh := *s
	fresh.layers = slices.Clone(s.layers)
	_ = parallel.For(ctx, s.Len()-1, func(before int) {
		parts := slices.Clone(s.layers[before+1])
		for sign, a := range parts {
			parts[sign] = s.layerOf(withoutRemnants(a.out, s.layers[before][sign].out, share))
		}
		fresh.layers[before+1] = parts
	})
	return &fresh
}

func withoutRemnants(now, before *sparse, share float64) *sparse {
	return zipped(now, before, func(_, _ int32, w, old float64) float64 { return w - share*min(w, old) })
}

func (s *Series) layerOf(out *sparse) layer {
	if s.Ends == 1 {
		return layer{out: out, in: out}
	}
	return layer{out: out, in: out.transposed()}
}

// Pooled returns the sums of so many runs of layers, to look for communities in.
func (s *Series) Pooled(ctx context.Context, runs int) (*Counts, error) {
	return newCounts(ctx, s.Nodes, runs, func(run int) (sums []layer) {
		from, to := parallel.Share(s.Len(), runs, run)
		for sign := range s.Signs {
			var parts []*sparse
			for _, a := range s.layers[from:to] {
				parts = append(parts, a[sign].out)
			}
			sums = append(sums, s.layerOf(sum(parallel.Serial, s.Nodes, parts)))
		}
		return sums
	})
}
