package main

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/simulate"
	"github.com/tenmix/tenmix/tensor"
)

// rank is the number of communities in both papers' simulations.
const rank = 3

// A specimen is one simulated cube with its signal and its noise kept apart.
// Drawing costs more than fitting, and so one draw serves every level of noise.
type specimen struct {
	*simulate.Model
	signal, noise []float32 // the noise is that of level 1
	cells         []float32
	sd            float64 // the root mean square of noise
}

func newSpecimen(ctx context.Context, d simulate.Design, p float64) (*specimen, error) {
	d.Shape, d.Ranks, d.Level = []int{int(p), int(p), int(p)}, []int{rank}, 1
	model, noise, err := drawCube(ctx, d)
	if err != nil {
		return nil, err
	}
	d.Noise = simulate.None
	_, signal, err := drawCube(ctx, d)
	if err != nil {
		return nil, err
	}
	floats.Sub(noise, signal)
	single := func(v float64) float32 { return float32(v) }
	return &specimen{
		Model: model, signal: each(signal, single), noise: each(noise, single), cells: make([]float32, len(noise)),
		sd: math.Sqrt(floats.Dot(noise, noise) / float64(len(noise))),
	}, nil
}

func drawCube(ctx context.Context, d simulate.Design) (*simulate.Model, []float64, error) {
	model, err := simulate.Mixed(d)
	if err != nil {
		return nil, nil, err
	}
	cells, err := model.Values(ctx)
	return model, cells, err
}

// at returns the data at a level of noise. They last until the next call.
func (s *specimen) at(level float64) (*tensor.Tensor, error) {
	scale := float32(level)
	for c, signal := range s.signal {
		s.cells[c] = signal + scale*s.noise[c]
	}
	return tensor.FromArray(tensor.Axes(s.Design.Shape...), s.cells, tensor.RowMajor)
}

// withRank asks for a fit of the true rank, without standard errors.
func withRank(method tenmix.Method) tenmix.Options {
	return tenmix.Options{Ranks: []int{rank}, Method: method, NoErrors: true}
}
