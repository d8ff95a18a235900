package store

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/comm/commtest"
)

var dividedShapes = [][]int{{7, 9}, {2, 3, 4}, {21, 17, 29}, {6, 1, 5}, {20, 30, 1}, {5, 8, 7, 6}}

// laidOut returns the cells of x along the given axes.
func laidOut(x *Tensor, axes []int) []float64 {
	sizes, _ := sizesAlong(x.Modes, axes)
	a := denseOver(make([]float64, product(sizes)), sizes, axes)
	for index, v := range x.Stored() {
		a.values.F64[a.offset(index)] = v
	}
	return a.values.F64
}

func sourceOver(values []float64) Source[float64] {
	return func(_ context.Context, cells []float64, first int) error {
		copy(cells, values[first:])
		return nil
	}
}

func useSlabsOf(t *testing.T, bytes int) {
	usual := slabBytes
	slabBytes = bytes
	t.Cleanup(func() { slabBytes = usual })
}

// checkAlike compares everything that an estimator can ask of a tensor.
func checkAlike(t *testing.T, what string, x, want *Tensor) {
	t.Helper()
	ctx, shape := t.Context(), want.Shape()
	fit, split := randomFit(shape), NewSplit(shape, nil, 1).weighed(0, 2, -1)
	checkView(t, what, x, want, fit.Factors, false)
	for i, v := range []View{{Presence: true}, {Fit: fit}, {Fit: fit, Square: true}, {Fit: fit, Width: 2, Split: split}} {
		checkView(t, fmt.Sprint(what, ", view ", i), x.View(ctx, v), want.View(ctx, v), fit.Factors, v.Square)
	}

	var blocks []*mat.Dense
	for _, p := range shape {
		blocks = append(blocks, randomMatrix(3, p))
	}
	for _, pair := range [][2]Passes{{x, want}, {x.View(ctx, View{Split: split}), want.View(ctx, View{Split: split})}} {
		squares, _ := pair[1].Squares(ctx)
		images, err := pair[0].Gram(squares)(ctx, blocks)
		wanted, _ := pair[1].Gram(squares)(ctx, blocks)
		for k := range images {
			checkMatrix(t, fmt.Sprint(what, ": Gram ", k), images[k], wanted[k], err)
		}
	}

	for k := range shape {
		scale := func(node int, v float64) float64 { return v * float64(node+1) }
		got, _ := x.Rewrite(ctx, k, scale)
		wanted, _ := want.Rewrite(ctx, k, scale)
		checkView(t, what+", rewritten", got, wanted, fit.Factors, false)
	}
	if got, wanted := x.Sample(ctx, 20, x.Size(), 1), want.Sample(ctx, 20, x.Size(), 1); fmt.Sprint(got) != fmt.Sprint(wanted) {
		t.Errorf("%s: the sample is %v, not %v", what, got, wanted)
	}
	census, err := x.Census(ctx)
	wanted, _ := want.Census(ctx)
	if err != nil || census.Nonzero != wanted.Nonzero || census.Largest != wanted.Largest || math.Abs(census.Sum-wanted.Sum) > 1e-9 {
		t.Errorf("%s: the census is %v, not %v (error: %v)", what, census, wanted, err)
	}
}

func TestStreamsMatchArrays(t *testing.T) {
	useSlabsOf(t, 200)
	for _, shape := range dividedShapes {
		xs, _ := storages(t, shape, 0.5)
		d, want := len(shape), xs["row-major"]
		for _, axes := range [][]int{AxesOf(RowMajor, d), AxesOf(ColumnMajor, d), toFront(AxesOf(RowMajor, d), d-1)} {
			x, _ := Stream(want.Modes, axes, sourceOver(laidOut(want, axes)))
			checkAlike(t, fmt.Sprint(shape, " along ", axes), x, want)
		}
	}
}

func TestStreamReadsInOrderAndSharesPasses(t *testing.T) {
	useSlabsOf(t, 100<<10)
	shape, next, passes := []int{100, 100, 100}, 0, 0
	x, _ := Stream(Axes(shape...), AxesOf(RowMajor, 3), func(_ context.Context, cells []float64, first int) error {
		if first != next {
			t.Errorf("cell %d is read where %d is next", first, next)
		}
		if next = (first + len(cells)) % product(shape); next == 0 {
			passes++
		}
		return nil
	})
	project, factors := x.Projector(), randomFit(shape).Factors
	for update := range 6 {
		k := update % 3
		if _, err := project(t.Context(), factors, k); err != nil {
			t.Fatal(err)
		}
		factors[k] = mat.DenseCopyOf(factors[k])
	}
	if passes != 3 {
		t.Errorf("two sweeps took %d passes, not 3", passes)
	}
}

func TestStreamKeepsTheFailureOfItsSource(t *testing.T) {
	broken, failures := errors.New("broken"), 1
	x, _ := Stream(Axes(4, 4), AxesOf(RowMajor, 2), func(context.Context, []float32, int) error {
		if failures--; failures >= 0 {
			return broken
		}
		return nil
	})
	x.At(1, 1)
	_, passErr := x.Squares(t.Context())
	_, censusErr := x.Census(t.Context())
	if !errors.Is(passErr, broken) || !errors.Is(censusErr, broken) {
		t.Errorf("a pass gives %v, and the census %v", passErr, censusErr)
	}
}

// dealt returns a copy of a process's part of a list.
func dealt(member comm.Communicator, cells Cells) Cells {
	from, to := comm.Share(member, len(cells.Values))
	own := Cells{Values: slices.Clone(cells.Values[from:to])}
	for _, index := range cells.Index {
		own.Index = append(own.Index, slices.Clone(index[from:to]))
	}
	return own
}

func TestTeamsMatchOneProcess(t *testing.T) {
	useSlabsOf(t, 200)
	for _, shape := range dividedShapes {
		for _, fill := range []float64{0.6, 0.05} {
			xs, cells := storages(t, shape, fill)
			want := xs["row-major"]
			commtest.Run(3, func(member comm.Communicator) {
				for k := range shape {
					x, _ := DistributeCells(t.Context(), member, want.Modes, k, dealt(member, cells))
					checkAlike(t, fmt.Sprint(shape, " filled ", fill, " divided along ", k), x, want)
				}

				own, slice := shareOf(member, shape, 0), product(shape[1:])
				axes := AxesOf(RowMajor, len(shape))
				share, _ := Stream(Axes(slices.Concat([]int{own.size()}, shape[1:])...), axes, sourceOver(laidOut(want, axes)[own.from*slice:]))
				checkAlike(t, fmt.Sprint(shape, " in streams"), Distribute(member, want.Modes, 0, share), want)
			})
		}
	}
}

func TestSweepTrafficIgnoresTheCells(t *testing.T) {
	shape := []int{40, 50, 60}
	_, cells := storages(t, shape, 1)
	factors := randomFit(shape).Factors // of ranks 2, 3, 2
	summed := func(sweeps int) int {
		return commtest.Run(2, func(member comm.Communicator) {
			x, _ := DistributeCells(t.Context(), member, Axes(shape...), 0, dealt(member, cells))
			for update := range 3 * sweeps {
				_, _ = x.Projector()(t.Context(), factors, update%3)
			}
		})
	}
	if got, want := summed(1)-summed(0), 40*6+50*4+60*6; got != want {
		t.Errorf("a sweep sums %d numbers, not %d", got, want)
	}
}
