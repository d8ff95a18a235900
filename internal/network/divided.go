package network

import (
	"context"

	"github.com/tenmix/tenmix/internal/team"
	"github.com/tenmix/tenmix/tensor"
)

// In a team, each process has the edges of some of the layers, and sees the
// others as empty. Every sum over layers is then completed by one over the team.

// own returns this process's layers, and the number of the first.
func (g *Network) own() (layers []layer, first int) {
	from, to := team.Share(g.team, len(g.layers))
	return g.layers[from:to], from
}

// ownLayers returns a tensor by layer, row and column that has all the edges of
// this process's layers, however x is divided.
func ownLayers(ctx context.Context, t team.Team, x *tensor.Tensor, layers int) (*tensor.Tensor, error) {
	edges := tensor.Cells{Index: make([][]int32, 3)}
	if err := eachEdge(ctx, x, func(l, i, j int, w float64) { edges.Add([]int{l, i, j}, w) }); err != nil {
		return nil, err
	}
	edges.Route(t, func(edge int) int { return team.Owner(t, layers, int(edges.Index[0][edge])) })
	own, err := tensor.Sparse(ctx, []tensor.Mode{tensor.Numbered("layer", layers, 0), x.Modes[x.Nodes[0]], x.Modes[x.Nodes[1]]}, edges)
	if err == nil {
		own.Nodes = []int{1, 2}
	}
	return own, err
}

// byRows returns layers with the same sum below the diagonal, of which this
// process has all the cells in some of the rows.
func (g *Network) byRows() []layer {
	n, size := g.cells()/2, g.team.Size()
	edges := tensor.Cells{Index: [][]int32{make([]int32, 0, n), make([]int32, 0, n)}, Values: make([]float64, 0, n)}
	own, _ := g.own()
	for i := range g.size() {
		for l := range own {
			others, weights, _ := own[l].lower(i)
			for range others {
				edges.Index[0] = append(edges.Index[0], int32(i))
			}
			edges.Index[1], edges.Values = append(edges.Index[1], others...), append(edges.Values, weights...)
		}
	}
	edges.Route(g.team, func(edge int) int { return int(edges.Index[0][edge]) % size })

	// Each sender's cells come by rising row, and so make a layer as they lie.
	var layers []layer
	for from, rowOf := 0, edges.Index[0]; from < len(rowOf); {
		a, cell := layer{starts: make([]int32, g.size()+1), index: edges.Index[1][from:], weights: edges.Values[from:]}, from
		for i := range int32(g.size()) {
			for cell < len(rowOf) && rowOf[cell] == i {
				cell++
			}
			a.starts[i+1] = int32(cell - from)
		}
		layers, from = append(layers, a), cell
	}
	return layers
}
