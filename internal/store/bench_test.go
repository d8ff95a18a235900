package store

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/parallel"
)

// BenchmarkDense gives each pass's speed on arrays of 125 million cells, as a
// share of the lower of two limits: memory's bandwidth, and peak arithmetic.
func BenchmarkDense(b *testing.B) {
	for _, shape := range [][]int{{500, 500, 500}, {512, 512, 512}, {6000, 7000, 3}, {3, 6000, 7000}, {6000, 3, 7000}, {5000000, 5, 5}, {110, 100, 105, 108}} {
		b.Run(fmt.Sprint(shape), func(b *testing.B) {
			b.Run("float64", func(b *testing.B) { benchmarkDense[float64](b, shape, 8) })
			b.Run("float32", func(b *testing.B) { benchmarkDense[float32](b, shape, 4) })
		})
	}
}

func benchmarkDense[T Float](b *testing.B, shape []int, size float64) {
	values := make([]T, product(shape))
	for i := range values {
		values[i] = T(i % 7)
	}
	x, err := FromArray(Axes(shape...), values, RowMajor)
	if err != nil {
		b.Fatal(err)
	}
	memory := bytes.Repeat([]byte{1}, 5e8)
	for _, rank := range []int{3, 8, 20} {
		for _, p := range passesOf(b, x, rank) {
			b.Run(fmt.Sprint("rank", rank, "/", p.name), func(b *testing.B) {
				// The machine's speed drifts, so the limits are taken in turn with the pass.
				pass, perByte, perProduct := math.Inf(1), math.Inf(1), math.Inf(1)
				for b.Loop() {
					pass = min(pass, seconds(p.run)/float64(len(values)))
					perByte, perProduct = min(perByte, scan(b, memory)), min(perProduct, multiply(b))
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(size/pass/1e9, "GB/s")
				b.ReportMetric(100*max(size*perByte, p.products*perProduct)/pass, "%limit")
				b.ReportMetric(1/perByte/1e9, "peak-GB/s")
				b.ReportMetric(1/perProduct/1e9, "peak-Gproducts/s")
			})
		}
	}
}

// BenchmarkSparse gives each pass's speed on 2 million cells.
func BenchmarkSparse(b *testing.B) {
	xs, cells := storages(b, []int{1000, 1000, 100}, 0.02)
	for _, p := range passesOf(b, xs["sparse"], 4) {
		b.Run(p.name, func(b *testing.B) {
			b.SetBytes(16 * int64(len(cells.Values)))
			for b.Loop() {
				p.run()
			}
		})
	}
}

func seconds(do func()) float64 {
	began := time.Now()
	do()
	return time.Since(began).Seconds()
}

// scan returns the seconds for each byte of the standard library's fastest scan, on all threads.
func scan(b *testing.B, memory []byte) float64 {
	const parts = 64
	return seconds(func() {
		_ = parallel.For(b.Context(), parts, func(part int) {
			if from, to := parallel.Share(len(memory), parts, part); bytes.IndexByte(memory[from:to], 0) >= 0 {
				b.Error("found a byte that is not there")
			}
		})
	}) / float64(len(memory))
}

// multiply returns the seconds for each multiply-add of a product that stays in the first-level cache, on all threads.
func multiply(b *testing.B) float64 {
	const parts, repeats, rows, inner, cols = 64, 50, 24, 64, 32
	return seconds(func() {
		_ = parallel.For(b.Context(), parts, func(int) {
			c, a, x := kernel.NewMatrix(rows, cols), kernel.NewMatrix(rows, inner), kernel.NewMatrix(inner, cols)
			for range repeats {
				kernel.Mul(c, a, x.Tile())
			}
		})
	}) / (parts * repeats * rows * inner * cols)
}

type timedPass struct {
	name     string
	products float64 // the vector operations that each cell needs
	run      func()
}

func passesOf(b *testing.B, x *Tensor, rank int) []timedPass {
	const softening = 11 // operations
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	var factors, blocks []*mat.Dense
	var squares [][]float64
	gramProducts := 0
	for k, p := range x.Shape() {
		factors, squares = append(factors, randomMatrix(p, min(p, rank))), append(squares, make([]float64, p))
		if blocks = append(blocks, nil); k > 0 { // as in a fit, whose first update needs no start
			blocks[k] = randomMatrix(min(p, rank+1), p)
			gramProducts += 2 * min(p, rank+1)
		}
	}
	fit := &LowRank{Factors: slices.Clone(factors)}
	fit.Core = make([]float64, product(fit.Ranks()))
	project := func(name string, products int, over Passes, k int) timedPass {
		projector := over.Projector()
		return timedPass{fmt.Sprint(name, k), float64(products), func() {
			for m, factor := range factors {
				factors[m] = new(*factor) // a new matrix is not served from the last pass
			}
			_, err := projector(b.Context(), factors, k)
			check(err)
		}}
	}
	gram := x.Gram(squares)
	passes := []timedPass{
		{"squares", 3, func() { _, err := x.Squares(b.Context()); check(err) }},
		{"gram", float64(gramProducts), func() { _, err := gram(b.Context(), blocks); check(err) }},
	}
	for k := range factors {
		passes = append(passes, project("project", rank, x, k))
	}
	if _, isDense := x.cells.(*dense); isDense {
		for k := range factors {
			passes = append(passes, project("robust", 2*rank+softening, x.View(b.Context(), View{Fit: fit, Width: 1}), k))
		}
	}
	return passes
}
