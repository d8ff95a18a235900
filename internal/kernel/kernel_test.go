package kernel

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// eachSet runs do under plain Go, then under each instruction set of this processor.
func eachSet(do func()) {
	defer func() { vector = widest() }()
	vector = nil
	do()
	for vector = widest(); vector != nil; vector = vector.narrow {
		do()
	}
}

// agree checks that run writes the same memory under every instruction set,
// at every alignment and at the edge of a page.
func agree(t *testing.T, what string, run func(draw) []float64) {
	t.Helper()
	agreeWithin(t, what, 0, run)
}

func agreeWithin(t *testing.T, what string, tolerance float64, run func(draw) []float64) {
	t.Helper()
	const seeds, alignments = 3, 16
	near := func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) || math.Abs(a-b) <= tolerance }
	for seed := range seeds {
		var want []float64
		check := func(d draw) {
			if got := run(d); !slices.EqualFunc(got, want[:len(got)], near) {
				t.Fatalf("%s, %s, offset %d, at an edge %t:\n got %v\nwant %v", what, Name(), d.offset, d.edges != nil, got, want)
			}
		}
		eachSet(func() {
			if vector == nil { // plain Go is blind to alignment, so one answer serves for all
				want = run(newDraw(seed, 0))
			} else {
				for offset := seed; offset < alignments; offset += seeds {
					check(newDraw(seed, offset))
				}
			}
			if seed == 0 {
				d := newDraw(seed, 0)
				d.edges, edges.used = &edges, 0
				check(d)
			}
		})
	}
}

// eachSize covers every tail of every loop, and sizes past the blocks' edges.
func eachSize(do func(what string, height, rows, cols int, single bool)) {
	sizes := [][3]int{{17, 14, farCells/17 + 9}, {2, stripRows + 9, 3}, {13, 0, 5}}
	for n := range 72 {
		sizes = append(sizes, [3]int{1 + n%7, 1 + n%5, n}, [3]int{1 + n%13, 1 + n%19, 1 + n*5%41})
	}
	for _, size := range sizes {
		for _, single := range []bool{false, true} {
			do(fmt.Sprintf("%v, float32 %t", size, single), size[0], size[1], size[2], single)
		}
	}
}

func TestDenseLoopsMatchTheirTwins(t *testing.T) {
	eachSize(func(what string, height, rows, cols int, single bool) {
		agree(t, "Dots "+what, func(d draw) []float64 {
			c, all := d.fenced(height, rows, 1)
			Dots(c, d.matrix(height, cols), d.tile(rows, cols, single))
			return all
		})
		agree(t, "Mul and MulT "+what, func(d draw) []float64 {
			c, all := d.fenced(height, cols, 1)
			Mul(c, d.matrix(height, rows), d.tile(rows, cols, single))
			MulT(c, d.matrix(rows, height), d.tile(rows, cols, single))
			return all
		})
		agree(t, "Squares "+what, func(d draw) []float64 {
			sums, all := d.fenced(2, max(rows, cols), 1)
			Squares(sums.Row(0), sums.Row(1), d.tile(rows, cols, single))
			return all
		})
	})
}

func TestResidualsMatchTheirTwin(t *testing.T) {
	eachSize(func(what string, terms, rows, cols int, single bool) {
		for _, loss := range []Loss{{}, {Square: true}, {Presence: true}, {Width: 3}, {Width: 0.01, Square: true}} {
			agreeWithin(t, fmt.Sprint("Residuals ", what, loss), loss.Width*1e-12, func(d draw) []float64 {
				out, all := d.fenced(rows, cols, 1)
				x := d.tile(rows, cols, single)
				if x.Stride > cols && rows > 1 { // takes in the NaNs between rows
					x.Stride--
				}
				Residuals(out, x, d.matrix(rows, terms-1), d.matrix(terms-1, cols), loss)
				return all
			})
		}
	})
}

func TestSparseLoopsMatchTheirTwins(t *testing.T) {
	starts, spans := []int32{2, 2, 3, 12, 12, 30}, []Span{{0, 2}, {5, 6}, {6, 30}}
	for cols := 1; cols < 20; cols++ {
		for height := range 19 {
			agree(t, fmt.Sprint("Outer ", height, cols), func(d draw) []float64 {
				c, all := d.fenced(len(starts)-1, max(height, 1)*cols, 1)
				Outer(c, starts, d.matrix(1, 30).Data, d.factor(6, height, 30), d.factor(9, cols, 30))
				return all
			})
		}
		agree(t, fmt.Sprint("Neighbours ", cols), func(d draw) []float64 {
			c, all := d.fenced(len(starts)-1, cols, 1)
			Neighbours(c, starts, d.matrix(1, 30).Data, d.factor(9, cols, 30))
			Neighbours(c, starts, nil, d.factor(9, cols, 100))
			return all
		})
		agree(t, fmt.Sprint("Fibres ", cols), func(d draw) []float64 {
			v := d.factor(40, FibreCols(cols), 30)
			c, all := d.fenced(v.Rows, v.Cols, v.Stride-v.Cols)
			Fibres(c, spans, d.matrix(1, 30).Data, v)
			return all
		})
	}
}

func TestProductsMatchGonum(t *testing.T) {
	d := newDraw(1, 0)
	a, x := d.matrix(7, 35), d.matrix(35, 21)
	var want mat.Dense
	want.Mul(a.Dense(), x.Dense())
	eachSet(func() {
		for name, run := range map[string]func(c Matrix){
			"Mul":  func(c Matrix) { Mul(c, a, x.Tile()) },
			"MulT": func(c Matrix) { MulT(c, a.Transposed(), x.Tile()) },
			"Dots": func(c Matrix) { Dots(c, a, x.Transposed().Tile()) },
		} {
			c := NewMatrix(7, 21)
			if run(c); !mat.Equal(c.Dense(), &want) {
				t.Errorf("%s, %s: got %v, want %v", name, Name(), c.Data, want.RawMatrix().Data)
			}
		}
	})
}
