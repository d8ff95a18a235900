package tenmix

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
)

// findMirror looks for symmetric slices, in which a cell and its mirror are one
// observation. Equal squares are a cheap sign of them; a random projection settles it.
func (p *problem) findMirror(ctx context.Context) error {
	alike := func(a, b []float64) bool {
		return len(a) == len(b) && len(a) > 1 && floats.Distance(a, b, 2) <= 1e-6*linalg.Norm(a)
	}
	for b := range p.squares {
		for a := range b {
			if !alike(p.squares[a], p.squares[b]) || len(p.x.Nodes) > 0 && !slices.Equal(p.x.Nodes, []int{a, b}) {
				continue
			}
			var probes []*mat.Dense // the same in modes of the same size
			for _, n := range p.x.Shape() {
				probes = append(probes, linalg.Completed(kernel.Matrix{Rows: n}, 1, p.Seed).Dense())
			}
			ys, err := projectEach(ctx, p.filled.Projector(), probes, []int{a, b})
			if err != nil {
				return err
			}
			if alike(ys[0].Data, ys[1].Data) {
				p.mirrored = []int{a, b}
				return nil
			}
		}
	}
	return nil
}

// copies returns how many times a set's slices hold each observation.
func (p *problem) copies(s *nodeSet) float64 {
	if p.mirrored != nil && (len(s.modes) == 2 || !slices.Contains(p.mirrored, s.modes[0])) {
		return 2
	}
	return 1
}
