package simulate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/tensor"
)

const (
	// batch is the number of cells in one task.
	batch = 1 << 15
	// maxInMemory bounds the cells of an array. More can only be streamed.
	maxInMemory = 1 << 33
)

var errSparse = errors.New("sparse counts come as a tensor or as CSV, not as an array")

// Tensor draws the data. Its modes are those of a plain array, and two
// symmetric modes are its Nodes.
func (m *Model) Tensor(ctx context.Context) (*tensor.Tensor, error) {
	modes := tensor.Axes(m.Design.Shape...)
	if m.Design.Cells > 0 {
		return m.counts().tensor(ctx, modes)
	}
	values, err := m.Values(ctx)
	if err != nil {
		return nil, err
	}
	x, err := tensor.FromArray(modes, values, tensor.RowMajor)
	if err != nil {
		return nil, err
	}
	x.Nodes = slices.Clone(m.Design.Symmetric)
	return x, nil
}

// Values draws the data as an array whose last mode runs fastest.
func (m *Model) Values(ctx context.Context) ([]float64, error) {
	if m.Design.Cells > 0 {
		return nil, errSparse
	}
	if m.size() > maxInMemory {
		return nil, fmt.Errorf("the shape %v is too large for memory; write it to a file", m.Design.Shape)
	}
	values := make([]float64, m.size())
	err := parallel.For(ctx, m.batches(), func(b int) {
		m.fill(values[b*batch:][:m.batchSize(b)], b*batch)
	})
	if err != nil {
		return nil, err
	}
	return values, nil
}

func (m *Model) size() int           { return m.Design.Shape[0] * stride(m.Design.Shape, 0) }
func (m *Model) batches() int        { return (m.size() + batch - 1) / batch }
func (m *Model) batchSize(b int) int { return min(batch, m.size()-b*batch) }

// fill draws consecutive cells, starting at a row-major position.
func (m *Model) fill(values []float64, first int) {
	d := &m.Design
	s := newStream(d.Seed, forCells, 0)
	observe, means := d.observer(s), m.newMeans()
	at, mirror := locate(first, d.Shape), make([]int, len(d.Shape))
	for c := range values {
		cell, position := at, first+c
		if tied := d.Symmetric; tied != nil && at[tied[0]] > at[tied[1]] {
			copy(mirror, at)
			mirror[tied[0]], mirror[tied[1]] = at[tied[1]], at[tied[0]]
			cell, position = mirror, positionOf(mirror, d.Shape)
		}
		s.seek(position)
		mean := means.at(cell)
		if values[c] = observe(mean); d.NoiseSpread > 0 {
			values[c] = mean + (values[c]-mean)*productAt(m.loudness, cell)
		}
		if d.Missing > 0 && s.Float64() < m.chanceMissing(cell) {
			values[c] = math.NaN()
		}
		dims.Advance(at, d.Shape)
	}
}

// chanceMissing scales the rarer of a cell's two fates by its nodes' factors,
// so that the chance is seldom pushed past 0 or 1.
func (m *Model) chanceMissing(cell []int) float64 {
	factor := productAt(m.missing, cell)
	if share := m.Design.Missing; share > 0.5 {
		return 1 - (1-share)*factor
	}
	return m.Design.Missing * factor
}

// productAt multiplies the factors of a cell's nodes.
func productAt(factors [][]float64, cell []int) float64 {
	product := 1.0
	for k, i := range cell {
		product *= factors[k][i]
	}
	return product
}

// means computes cells' means, and keeps the contractions that neighbours share.
type means struct {
	model   *Model
	nodes   []int       // of the last cell
	partial [][]float64 // partial[k] is the core contracted with nodes[:k]
}

func (m *Model) newMeans() *means {
	ranks := m.Design.Ranks
	partial := [][]float64{m.Core}
	for k := range ranks {
		partial = append(partial, make([]float64, stride(ranks, k)))
	}
	return &means{model: m, nodes: slices.Repeat([]int{-1}, len(ranks)), partial: partial}
}

func (m *means) at(cell []int) float64 {
	k := 0
	for k < len(cell) && cell[k] == m.nodes[k] {
		k++
	}
	for ; k < len(cell); k++ {
		m.nodes[k] = cell[k]
		contract(m.partial[k+1], m.partial[k], m.model.factors[k].RawRowView(cell[k]))
	}
	return m.partial[len(cell)][0]
}
