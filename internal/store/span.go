package store

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
)

// A span is some adjacent slices of one mode: a slab of a file, or a process's
// share. It cuts the arguments of a pass down to them, and puts the result in its place.
type span struct{ mode, from, to int }

func (s span) size() int { return s.to - s.from }

// of returns the nodes of mode k, which has n, that the span covers.
func (s span) of(k, n int) (from, to int) {
	if k == s.mode {
		return s.from, s.to
	}
	return 0, n
}

func (s span) factors(all []*mat.Dense) []*mat.Dense {
	cut, u := slices.Clone(all), all[s.mode]
	if u != nil {
		cut[s.mode] = kernel.From(u).Part(s.from, 0, s.size(), u.RawMatrix().Cols).Dense()
	}
	return cut
}

func (s span) view(v View) View {
	if v.Fit != nil {
		v.Fit = &LowRank{Core: v.Fit.Core, Factors: s.factors(v.Fit.Factors)}
	}
	if v.Split != nil {
		v.Split = &Split{Weights: v.Split.Weights, fold: v.Split.fold, keys: slices.Clone(v.Split.keys)}
		v.Split.keys[s.mode] = v.Split.keys[s.mode][s.from:s.to]
	}
	return v
}

// columns returns the span's part of a block of vectors over its mode.
func (s span) columns(block kernel.Matrix) kernel.Matrix {
	return block.Part(0, s.from, block.Rows, s.size())
}

func (s span) addSquares(total, part [][]float64) {
	for k, sums := range part {
		from, to := s.of(k, len(total[k]))
		floats.Add(total[k][from:to], sums)
	}
}

func zeroSquares(shape []int) [][]float64 {
	squares := make([][]float64, len(shape))
	for k, p := range shape {
		squares[k] = make([]float64, p)
	}
	return squares
}

// zeroImages returns a matrix of zeros for each block, and their memory.
func zeroImages(blocks []*mat.Dense) (images []*mat.Dense, values [][]float64) {
	images = make([]*mat.Dense, len(blocks))
	for k, block := range blocks {
		if block != nil {
			image := kernel.NewMatrix(block.Dims())
			images[k], values = image.Dense(), append(values, image.Data)
		}
	}
	return images, values
}

func addImages(total, part []*mat.Dense) {
	for k, image := range part {
		if image != nil {
			total[k].Add(total[k], image)
		}
	}
}

// without returns the blocks but that of mode k.
func without(blocks []*mat.Dense, k int) []*mat.Dense {
	rest := slices.Clone(blocks)
	rest[k] = nil
	return rest
}
