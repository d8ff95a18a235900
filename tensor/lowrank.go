package tensor

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/store"
)

// A LowRank is a tensor given as a small core times a factor in each mode.
type LowRank struct {
	Core    []float64    // the last mode runs fastest
	Factors []*mat.Dense // a row for each node, a column for each index of the core
}

// shape returns nil if the core and the factors do not go together.
func (m *LowRank) shape() (shape []int) {
	if m == nil || len(m.Factors) < 2 || slices.Contains(m.Factors, nil) || dims.Volume((*store.LowRank)(m).Ranks()) != float64(len(m.Core)) {
		return nil
	}
	for _, factor := range m.Factors {
		shape = append(shape, factor.RawMatrix().Rows)
	}
	return shape
}

// At returns the cell at the given node of each mode. It is NaN if there is no such cell.
func (m *LowRank) At(index ...int) float64 {
	if !dims.Within(index, m.shape()) {
		return math.NaN()
	}
	return (*store.LowRank)(m).At(index...)
}

// Fill sets the values of the listed cells. It is fastest if they are sorted.
func (m *LowRank) Fill(ctx context.Context, cells Cells) (err error) {
	defer parallel.Recover(&err)
	if err := (*store.Cells)(&cells).Check(ctx, Axes(m.shape()...)); err != nil {
		return err
	}
	(*store.LowRank)(m).Fill(ctx, cells.Values, cells.Index)
	return nil
}
