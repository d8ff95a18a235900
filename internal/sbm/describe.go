package sbm

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/parallel"
)

// A Description is the blockmodel's parameters given the communities, and a picture of the network.
type Description struct {
	// Blocks holds, for each layer, the pairs of communities that have an edge.
	Blocks [][]Block
	// Degrees holds, by node and layer, the degree over its community's mean. With
	// direction, Out and In hold the same of the edges that leave and that arrive.
	Degrees, Out, In Matrix
	// Explained is the share of the weights' sum of squares that the model accounts for.
	Explained float64
	Picture
}

// Describe measures a partition whose communities are numbered by falling size.
// Where byLayer has labels for a layer, they take the place of the partition's there.
func (g *Network) Describe(ctx context.Context, z *Partition, byLayer map[int][]int) (Description, error) {
	n, layers, groups := len(g.Nodes), len(g.layers), newGrouping(z.Labels, z.K)
	largest := g.largest()
	d := Description{Blocks: make([][]Block, layers)}
	degrees, out, in := kernel.NewMatrix(layers, n), Matrix{}, Matrix{}
	if g.Directed() {
		out, in = kernel.NewMatrix(layers, n), kernel.NewMatrix(layers, n)
	}
	type measures struct {
		layerFit
		degrees []float64
	}
	totals, squares, residual := make([]float64, n), 0.0, 0.0
	err := parallel.Ordered(ctx, layers,
		func(m *measures, l int) {
			a, groups := g.layers[l], groups
			if labels, own := byLayer[l]; own {
				groups = newGrouping(labels, z.K)
			}
			m.layerFit, m.degrees = a.fit(groups), a.out.degrees()
			both := m.out
			if a.directed() {
				floats.Add(m.degrees, a.in.degrees())
				both, _ = groups.relative(m.degrees)
			}
			if copy(degrees.Row(l), both); out.Rows > 0 {
				copy(out.Row(l), m.out)
				copy(in.Row(l), m.in)
			}
			for b := range m.blocks {
				m.blocks[b].Mean *= a.unit
			}
		},
		func(m *measures, l int) {
			scale := g.layers[l].unit / largest
			floats.AddScaled(totals, scale, m.degrees)
			d.Blocks[l], squares, residual = m.blocks, squares+scale*scale*m.squares, residual+scale*scale*m.residual
		})
	if err != nil {
		return d, err
	}
	if d.Degrees = degrees.Transposed(); out.Rows > 0 {
		d.Out, d.In = out.Transposed(), in.Transposed()
	}
	d.Explained, d.Picture = 1-residual/squares, g.picture(ctx, z, totals)
	return d, ctx.Err()
}
