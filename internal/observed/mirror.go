package observed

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
func (d *Data) findMirror(ctx context.Context) error {
	alike := func(a, b []float64) bool {
		return len(a) == len(b) && len(a) > 1 && floats.Distance(a, b, 2) <= 1e-6*linalg.Norm(a)
	}
	for b := range d.Squares {
		for a := range b {
			if !alike(d.Squares[a], d.Squares[b]) || len(d.X.Nodes) > 0 && !slices.Equal(d.X.Nodes, []int{a, b}) {
				continue
			}
			var probes []*mat.Dense // the same in modes of the same size
			for _, n := range d.X.Shape() {
				probes = append(probes, linalg.Completed(ctx, kernel.Matrix{Rows: n}, 1, d.Seed).Dense())
			}
			ys, err := d.Filled.Projector().Each(ctx, probes, []int{a, b})
			if err != nil {
				return err
			}
			if alike(ys[0].Data, ys[1].Data) {
				d.Mirrored = []int{a, b}
				return nil
			}
		}
	}
	return nil
}

// Copies returns how many times a set's slices hold each observation.
func (d *Data) Copies(s *NodeSet) float64 {
	if d.Mirrored != nil && (len(s.Modes) == 2 || !slices.Contains(d.Mirrored, s.Modes[0])) {
		return 2
	}
	return 1
}
