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

// dividedSquares is summedSquares for a team: each edge goes to where its row is
// added up. The caller checks ctx.
func (g *Counts) dividedSquares(ctx context.Context) float64 {
	edges := tensor.Cells{Index: make([][]int32, 2)}
	layers, _ := g.own()
	for _, a := range layers {
		for i := range a.size() {
			others, weights, _ := a.lower(i)
			for c, j := range others {
				edges.Add([]int{i, int(j)}, weights[c])
			}
		}
	}
	edges.Route(g.team, func(edge int) int { return int(edges.Index[0][edge]) % g.team.Size() })
	summed, err := tensor.Sparse(ctx, tensor.Axes(g.size(), g.size()), edges)
	if err != nil {
		return 0
	}
	squares := []float64{0}
	for _, w := range summed.Stored() {
		squares[0] += 2 * w * w
	}
	g.team.Sum(squares)
	return squares[0]
}
