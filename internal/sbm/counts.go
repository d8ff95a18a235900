package sbm

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/parallel"
)

// Counts is a network whose weights can pass for Poisson counts: positive, damped, free of their
// units, and complete.
type Counts struct {
	nodes int
	views []view
	cells int
	// pool is the sum of the views of positive weights. It is symmetric.
	pool *sparse
	// precision is the counts' mean over their variance: 1 for Poisson counts.
	// The likelihood takes a count of 1 for that many edges.
	precision float64
	balances  *balances // nil without direction
}

// A view is the edges of one sign in one layer, as their nodes see them. With
// direction there are two, the sources' and then the targets'.
type view struct {
	*sparse
	// mirror is the offset of the view from the edges' other ends: 0 without direction.
	mirror   int
	negative bool
	degrees  []float64
	// loops stands in for the diagonal, which says nothing: it is what the degrees predict there.
	loops []float64
}

// Counts returns the network's edges as counts.
func (g *Network) Counts(ctx context.Context) (*Counts, error) {
	type counted struct {
		views           []view
		scatter, volume float64
	}
	layers := make([]counted, len(g.layers))
	err := parallel.For(ctx, len(layers), func(l int) {
		own := &layers[l]
		for sign, a := range g.layers[l].damped() {
			if len(a.out.index) > 0 {
				a = a.completed().desaturated()
				views := a.views(sign == 1)
				own.views, own.scatter, own.volume = append(own.views, views...), own.scatter+a.scatter(views), own.volume+linalg.Sum(views[0].degrees)
			}
		}
		own.scatter += 2 * exclusion(own.views)
	})
	if err != nil {
		return nil, err
	}
	c, scatter, volume := &Counts{nodes: len(g.Nodes)}, 0.0, 0.0
	for _, a := range layers {
		c.views, scatter, volume = append(c.views, a.views...), scatter+a.scatter, volume+a.volume
	}
	for _, v := range c.views {
		c.cells += len(v.index)
	}
	const finest = 1e-6 // keeps a network without noise in range
	c.precision = 1 / (finest + scatter/volume)
	c.pool, c.balances = c.pooled(ctx), c.newBalances()
	return c, ctx.Err()
}

// scatter returns the sum of squares about what the degrees d alone predict.
func (a layer) scatter(views []view) float64 {
	// They explain at most twice the sum of d³ over the volume, so a sparse layer needs no pass.
	const negligible = 0.01
	cubes, volume, squares := 0.0, 0.0, a.out.squares()
	for _, v := range views {
		for _, d := range v.degrees {
			cubes, volume = cubes+d*d*d, volume+d
		}
	}
	if 2*cubes <= negligible*squares*volume {
		return squares
	}
	return a.fit(newGrouping(make([]int, a.out.size()), 1)).residual
}

// exclusion returns minus the covariance of a layer's positive and negative edges, summed over the pairs: the product
// of their means, as a pair has one sign at most. Without it, a full matrix would give its evidence twice.
func exclusion(views []view) float64 {
	if len(views) == 0 || views[0].negative == views[len(views)-1].negative {
		return 0
	}
	positive, negative := views[:len(views)/2], views[len(views)/2:]
	in := len(positive) - 1
	return floats.Dot(positive[0].degrees, negative[0].degrees) / linalg.Sum(positive[0].degrees) *
		floats.Dot(positive[in].degrees, negative[in].degrees) / linalg.Sum(negative[0].degrees)
}

// damped returns a layer's positive edges, and then any negative ones, without self-loops.
// A magnitude w becomes log2(1 + w), in units of the layer's lower quartile. That is 1
// for most counts, and makes the units of other weights immaterial.
func (a layer) damped() []layer {
	edges := a.out
	if edges.loops() > 0 {
		edges = edges.mapped(func(i, j int32, w float64) float64 { return when(i != j, w) })
		a = a.with(edges)
	}
	if len(edges.weights) == 0 {
		return []layer{a}
	}
	const sampled = 512
	sample := make([]float64, 0, sampled)
	for run := range slices.Chunk(edges.weights, 1+len(edges.weights)/sampled) {
		sample = append(sample, math.Abs(run[0]))
	}
	quartile := max(linalg.Quantile(sample, 0.25), 1e-300)
	part := func(sign float64) layer {
		return a.with(edges.mapped(func(_, _ int32, w float64) float64 {
			if w*sign <= 0 {
				return 0
			}
			return math.Log1p(w*sign/quartile) / math.Ln2
		}))
	}
	if a.signed() {
		return []layer{part(1), part(-1)}
	}
	return []layer{part(1)}
}

// completed fills each missing cell with what the degrees predict, which speaks for no community.
func (a layer) completed() layer {
	if a.missing == nil {
		return a
	}
	out, in := a.degrees()
	volume, missing := linalg.Sum(out), a.missing
	a.missing = nil
	return a.with(zipped(a.out, missing, func(i, j int32, w, unknown float64) float64 { return w + unknown*out[i]*in[j]/volume }))
}

func (a layer) views(negative bool) []view {
	out, in := a.degrees()
	loops, volume := make([]float64, len(out)), linalg.Sum(out)
	floats.Scale(1/volume, floats.MulTo(loops, out, in))
	if a.directed() {
		return []view{{a.out, 1, negative, out, loops}, {a.in, -1, negative, in, loops}}
	}
	return []view{{a.out, 0, negative, out, loops}}
}

func (c *Counts) pooled(ctx context.Context) *sparse {
	positive := slices.DeleteFunc(slices.Clone(c.views), func(v view) bool { return v.negative })
	if len(positive) == 1 {
		return positive[0].sparse
	}
	return summedRows(ctx, c.nodes, c.cells, func(row *rowSum, i int) {
		for v := range positive {
			others, weights := positive[v].row(i)
			for cell, j := range others {
				row.add(j, weights.at(cell))
			}
		}
	})
}

// notable is a change in the dispersion that is worth a new fit.
const notable = 1.2

// mayRepeat reports whether layers or directions overlap enough to repeat each other's edges.
func (c *Counts) mayRepeat() bool {
	return len(c.views) > 1 && c.pool.squares()*c.precision > notable*c.pool.volume()
}

// calibrate lowers the precision if they do so beyond what any of some partitions explains: ten copies
// of a layer say no more than one. It reports whether it did.
func (c *Counts) calibrate(partitions ...Partition) bool {
	if !c.mayRepeat() {
		return false
	}
	residual := math.Inf(1)
	for _, z := range partitions {
		residual = min(residual, layer{out: c.pool, in: c.pool}.fit(newGrouping(z.Labels, z.K)).residual)
	}
	dispersion := residual / c.pool.volume()
	if dispersion*c.precision <= notable {
		return false
	}
	c.precision = 1 / dispersion
	return true
}

// work measures a mean-field step for k communities, in products.
func (c *Counts) work(k int) int {
	return (k+elementCost)*(c.cells+c.nodes*k*len(c.views)) + elementCost*k*(c.nodes+elementCost*k*len(c.views))
}
