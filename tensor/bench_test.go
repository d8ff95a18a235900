package tensor

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/parallel"
)

// BenchmarkDense gives each pass's speed on arrays of 125 million cells.
func BenchmarkDense(b *testing.B) {
	for _, shape := range [][]int{{500, 500, 500}, {6000, 7000, 3}, {3, 6000, 7000}, {5000000, 5, 5}} {
		b.Run(fmt.Sprint(shape), func(b *testing.B) {
			b.Run("float64", func(b *testing.B) { benchmarkDense[float64](b, shape, 8) })
			b.Run("float32", func(b *testing.B) { benchmarkDense[float32](b, shape, 4) })
		})
	}
}

func benchmarkDense[T Float](b *testing.B, shape []int, size int) {
	values := make([]T, product(shape))
	for i := range values {
		values[i] = T(i % 7)
	}
	x, err := FromArray(Axes(shape...), values, RowMajor)
	if err != nil {
		b.Fatal(err)
	}
	benchmarkPasses(b, x, 3, size*len(values))
}

// BenchmarkBandwidth is the yardstick: the standard library's fastest scan, on all threads.
func BenchmarkBandwidth(b *testing.B) {
	const parts = 64
	memory := bytes.Repeat([]byte{1}, 1e9)
	b.SetBytes(int64(len(memory)))
	for b.Loop() {
		_ = parallel.For(b.Context(), parts, func(part int) {
			if from, to := parallel.Share(len(memory), parts, part); bytes.IndexByte(memory[from:to], 0) >= 0 {
				b.Error("found a byte that is not there")
			}
		})
	}
}

// BenchmarkSparse gives each pass's speed on 2 million cells.
func BenchmarkSparse(b *testing.B) {
	xs, cells := storages(b, []int{1000, 1000, 100}, 0.02)
	benchmarkPasses(b, xs["sparse"], 4, 16*len(cells.Values))
}

func benchmarkPasses(b *testing.B, x *Tensor, rank, size int) {
	run := func(name string, pass func() error) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(size))
			for b.Loop() {
				if err := pass(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	var factors, blocks []*mat.Dense
	var squares [][]float64
	for _, p := range x.Shape() {
		factors, blocks = append(factors, randomMatrix(p, rank)), append(blocks, randomMatrix(rank+1, p))
		squares = append(squares, make([]float64, p))
	}
	run("squares", func() error {
		_, err := x.Squares(b.Context())
		return err
	})
	gram := x.Gram(squares)
	blocks[0] = nil // as in a fit, whose first update needs no start
	run("gram", func() error {
		_, err := gram(b.Context(), blocks)
		return err
	})
	softened := x.View(View{Fit: &LowRank{Core: make([]float64, rank*rank*rank), Factors: slices.Clone(factors)}, Width: 1})
	run("robust", func() error {
		_, err := softened.Projector()(b.Context(), factors, 0)
		return err
	})
	for k := range factors {
		project := x.Projector()
		run(fmt.Sprint("project", k), func() error {
			for m, factor := range factors {
				factors[m] = new(*factor) // a new matrix is not served from the last pass
			}
			_, err := project(b.Context(), factors, k)
			return err
		})
	}
}
