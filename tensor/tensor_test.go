package tensor_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/tensor"
)

func TestCellsOutsideTheTensorAreNaN(t *testing.T) {
	x, err := tensor.FromArray(tensor.Axes(20, 20, 20), make([]float64, 8000), tensor.RowMajor)
	if err != nil || x.At(19, 19, 19) != 0 {
		t.Fatal(err)
	}
	for _, index := range [][]int{{0, 25, 0}, {0, 0, -1}, {20, 0, 0}, {0, 0}, {0, 0, 0, 0}, nil} {
		if v := x.At(index...); !math.IsNaN(v) {
			t.Errorf("the cell at %v is %g", index, v)
		}
	}
}

func TestALabelMayNotStandTwice(t *testing.T) {
	for _, labels := range [][]string{{"a", "a", "b"}, {"b", "a", "b"}} {
		modes := []tensor.Mode{tensor.Numbered("row", 1, 0), {Name: "column", Labels: labels}}
		_, dense := tensor.FromArray(modes, make([]float32, 3), tensor.RowMajor)
		_, listed := tensor.FromCells(t.Context(), modes, tensor.Cells{Index: make([][]int32, 2)})
		for _, err := range []error{dense, listed} {
			if err == nil || !strings.Contains(err.Error(), fmt.Sprintf(`"column" has the label %q twice`, labels[0])) {
				t.Errorf("%q: %v", labels, err)
			}
		}
	}
}

func TestCellsAreAddedToTheZeroValue(t *testing.T) {
	list := func(indices ...[]int) (*tensor.Tensor, error) {
		var cells tensor.Cells
		for _, index := range indices {
			cells.Add(index, 2)
		}
		return tensor.FromCells(t.Context(), tensor.Axes(3, 3), cells)
	}
	if x, err := list([]int{1, 2}, []int{1, 2}); err != nil || x.At(1, 2) != 4 {
		t.Errorf("the cell is %g: %v", x.At(1, 2), err)
	}
	for _, odd := range [][]int{{1}, {1, 1, 1}, {0, 3}, {0, math.MaxInt - 1}, {0, math.MinInt}} {
		if _, err := list([]int{1, 2}, odd); err == nil {
			t.Errorf("the index %v was accepted", odd)
		}
	}
}

func TestATensorWithoutCellsIsSafe(t *testing.T) {
	closed, _ := tensor.FromArray(tensor.Axes(1, 1), []float64{1}, tensor.RowMajor)
	closed.Backing = io.NopCloser(nil)
	for _, x := range []*tensor.Tensor{nil, {}, closed} {
		closing := x.Close()
		_, counting := x.Census(t.Context())
		_, transforming := x.Transform(t.Context(), tensor.Sqrt)
		for range x.Stored() {
			t.Error("there is a cell")
		}
		if closing != nil || counting == nil || transforming == nil || x.Count() != 0 || x.Size() != 0 || !math.IsNaN(x.At(0, 0)) {
			t.Errorf("%v: %v, %v, %v", x, closing, counting, transforming)
		}
	}
}

func TestAPanicOnAnyThreadIsAnError(t *testing.T) {
	x, _ := tensor.FromArray(tensor.Axes(1000, 1000), make([]float64, 1e6), tensor.RowMajor)
	_, err := x.Rewrite(parallel.WithThreads(t.Context(), 4), 0, func(int, float64) float64 { panic(io.EOF) })
	if !errors.Is(err, io.EOF) {
		t.Errorf("the panic came back as %v", err)
	}
}
