package sbm

import (
	"context"
	"math"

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
	return newCounts(ctx, len(g.Nodes), len(g.layers), func(l int) []layer { return g.layers[l].counted() })
}

// newCounts takes each of so many layers as its positive edges, and then any negative ones.
func newCounts(ctx context.Context, nodes, count int, bySign func(l int) []layer) (*Counts, error) {
	type counted struct {
		views           []view
		scatter, volume float64
	}
	layers := make([]counted, count)
	err := parallel.For(ctx, count, func(l int) {
		own := &layers[l]
		for sign, a := range bySign(l) {
			if len(a.out.index) > 0 {
				views := a.views(sign == 1)
				own.views, own.scatter, own.volume = append(own.views, views...), own.scatter+a.scatter(views), own.volume+linalg.Sum(views[0].degrees)
			}
		}
		own.scatter += 2 * exclusion(own.views)
	})
	if err != nil {
		return nil, err
	}
	c, scatter, volume := &Counts{nodes: nodes}, 0.0, 0.0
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

// counted returns a layer's positive edges, and then any negative ones, as counts. A magnitude w becomes log2(1 + w),
// in units of the layer's lower quartile. That is 1 for most counts, and makes the units of other weights immaterial.
func (a layer) counted() []layer {
	a = a.withoutLoops()
	quartile := max(a.out.quantile(0.25), 1e-300)
	parts := a.bySign(func(w float64) float64 { return math.Log1p(w/quartile) / math.Ln2 })
	for sign, part := range parts {
		if len(part.out.index) > 0 {
			parts[sign] = part.completed().desaturated()
		}
	}
	return parts
}

// completed fills each missing cell with what the degrees predict, which speaks for no community.
func (a layer) completed() layer {
	if a.missing == nil {
		return a
	}
	out, in := a.degrees()
	volume := linalg.Sum(out)
	return a.filled(func(i, j int32) float64 { return out[i] * in[j] / volume })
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
	var positive []*sparse
	for _, v := range c.views {
		if !v.negative {
			positive = append(positive, v.sparse)
		}
	}
	return sum(ctx, c.nodes, positive)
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

// Precision returns what a count of 1 is worth as evidence, given a partition.
func (c *Counts) Precision(z Partition) float64 {
	c.calibrate(z)
	return c.precision
}
