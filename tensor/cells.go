package tensor

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"

	"github.com/tenmix/tenmix/internal/memory"
	"github.com/tenmix/tenmix/internal/parallel"
)

// Absent says what a cell is when it is not listed.
type Absent int

// The readings of a cell that is not listed.
const (
	Zero Absent = iota
	Missing
)

// is reports whether a cell of value v equals an absent one.
func (a Absent) is(v float64) bool {
	if a == Missing {
		return math.IsNaN(v)
	}
	return v == 0
}

// Cells lists cells by their coordinates: cell c is at node Index[k][c] of
// each mode k.
type Cells struct {
	Index  [][]int32
	Values []float64
	Absent Absent
}

// FromCells builds a tensor from a list of its cells, which it takes over.
// Cells listed more than once add up. The tensor is dense only if that takes
// less memory than the list would.
func FromCells(ctx context.Context, modes []Mode, cells Cells) (*Tensor, error) {
	if err := cells.check(modes); err != nil {
		return nil, err
	}
	shape := shapeOf(modes)
	if staysSparse(shape, len(cells.Values)) {
		return fromChecked(ctx, modes, cells)
	}
	return FromArray(modes, cells.spread(shape), RowMajor)
}

func staysSparse(shape []int, n int) bool { return 8*volume(shape) > sparseBytes(len(shape), n) }

// BytesToBuild is the most memory that [FromCells] takes for n cells, their list included.
func BytesToBuild(shape []int, n int) float64 {
	list := float64(4*len(shape)+8) * float64(n)
	if array, sparse := 8*volume(shape), sparseBytes(len(shape), n); array > sparse {
		return sparse + 8*float64(n)
	}
	return list + 9*volume(shape)
}

// Sparse is [FromCells] with sparse storage, however full the tensor is.
func Sparse(ctx context.Context, modes []Mode, cells Cells) (*Tensor, error) {
	if err := cells.check(modes); err != nil {
		return nil, err
	}
	return fromChecked(ctx, modes, cells)
}

func fromChecked(ctx context.Context, modes []Mode, cells Cells) (*Tensor, error) {
	s, err := newSparse(ctx, shapeOf(modes), cells)
	if err != nil {
		return nil, err
	}
	return &Tensor{Modes: modes, cells: s}, nil
}

// check guards the kernels, which trust every index.
func (c *Cells) check(modes []Mode) error {
	if err := checkModes(modes); err != nil {
		return err
	}
	if len(c.Index) != len(modes) {
		return fmt.Errorf("cells have %d coordinates, but there are %d modes", len(c.Index), len(modes))
	}
	if len(c.Values) > math.MaxInt32 {
		return fmt.Errorf("%d listed cells exceed the limit of %d", len(c.Values), math.MaxInt32)
	}
	for k, mode := range modes {
		if len(c.Index[k]) != len(c.Values) {
			return fmt.Errorf("mode %q has %d indices for %d values", mode.Name, len(c.Index[k]), len(c.Values))
		}
		for _, i := range c.Index[k] {
			if uint(i) >= uint(len(mode.Labels)) {
				return fmt.Errorf("index %d is outside mode %q, which has %d nodes", i, mode.Name, len(mode.Labels))
			}
		}
	}
	return nil
}

// spread lays the cells out as a row-major array.
func (c *Cells) spread(shape []int) []float64 {
	array := memory.Make[float64](product(shape))
	var listed []bool
	if c.Absent == Missing {
		listed = make([]bool, len(array))
	}
	for cell, v := range c.Values {
		at := 0
		for k, p := range shape {
			at = at*p + int(c.Index[k][cell])
		}
		array[at] += v
		if listed != nil {
			listed[at] = true
		}
	}
	for at, ok := range listed {
		if !ok {
			array[at] = math.NaN()
		}
	}
	return array
}

// Sort puts the cells in row-major order, so that repeats of a cell lie side
// by side, in the order in which they were listed. Indices beyond the modes of
// the shape move with their cells.
func (c *Cells) Sort(ctx context.Context, shape []int) error {
	if c.sorted() {
		return nil
	}
	n := len(c.Values)
	// Slices that are in order already, and long, are sorted each by itself, in the cache.
	if len(shape) > 1 && n/shape[0] >= slices.Max(shape) && slices.IsSorted(c.Index[0]) {
		return parallel.For(ctx, shape[0], func(i int) { c.sortSlice(ctx, shape, int32(i)) })
	}
	to, spareIndex, spareValues := memory.Make[int32](n), memory.Make[int32](n), memory.Make[float64](n)
	for k := len(shape) - 1; k >= 0; k-- {
		if slices.IsSorted(c.Index[k]) {
			continue
		}
		places(to, c.Index[k], shape[k])
		for m, index := range c.Index {
			scatter(ctx, spareIndex, index, to)
			c.Index[m], spareIndex = spareIndex, index
		}
		scatter(ctx, spareValues, c.Values, to)
		c.Values, spareValues = spareValues, c.Values
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// sortSlice sorts the cells of one node of the first mode. The caller checks ctx.
func (c *Cells) sortSlice(ctx context.Context, shape []int, i int32) {
	from, _ := slices.BinarySearch(c.Index[0], i)
	to, _ := slices.BinarySearch(c.Index[0], i+1)
	slice := c.within(from, to)
	sorted := Cells{Values: slices.Clone(slice.Values)}
	for _, index := range slice.Index {
		sorted.Index = append(sorted.Index, slices.Clone(index))
	}
	_ = sorted.Sort(ctx, shape[1:])
	copy(slice.Values, sorted.Values)
	for k, index := range sorted.Index {
		copy(slice.Index[k], index)
	}
}

// within returns a run of the cells, on the same memory, without their first mode.
func (c *Cells) within(from, to int) Cells {
	run := Cells{Values: c.Values[from:to], Absent: c.Absent}
	for _, index := range c.Index[1:] {
		run.Index = append(run.Index, index[from:to])
	}
	return run
}

func (c *Cells) sorted() bool { return c.firstAtLeast(1) == len(c.Values) }

// FirstRepeat returns the first of the sorted cells that shares its place with
// the next, or the number of cells if none does.
func (c *Cells) FirstRepeat() int { return c.firstAtLeast(0) }

// firstAtLeast returns the first cell whose comparison with the next gives at
// least order, or the number of cells.
func (c *Cells) firstAtLeast(order int) int {
	n := len(c.Values)
	firsts := slices.Repeat([]int{n}, shares(n))
	inShares(max(0, n-1), len(firsts), func(part, from, end int) {
		for cell := from; cell < end; cell++ {
			if c.Compare(cell, cell+1) >= order {
				firsts[part] = cell
				return
			}
		}
	})
	return slices.Min(firsts)
}

// Compare orders cells a and b by their coordinates; 0 means the same place.
func (c *Cells) Compare(a, b int) int {
	for _, index := range c.Index {
		if d := index[a] - index[b]; d != 0 {
			return int(d)
		}
	}
	return 0
}

// places is a counting sort: it sets to[c] to the place of cell c when the
// cells are stably sorted by key, and returns where each of the p keys starts.
func places(to, keys []int32, p int) []int32 {
	// Each part counts its own keys, which pays only if it has more cells than there are keys.
	parts := shares(len(keys) / max(1, p>>13))
	next := make([][]int32, parts)
	inShares(len(keys), parts, func(part, from, end int) {
		counts := make([]int32, p)
		for c, key := range keys[from:end] {
			to[from+c] = counts[key]
			counts[key]++
		}
		next[part] = counts
	})
	starts := make([]int32, p+1)
	for key := range p {
		place := starts[key]
		for _, counts := range next {
			counts[key], place = place, place+counts[key]
		}
		starts[key+1] = place
	}
	inShares(len(keys), parts, func(part, from, end int) {
		for c, key := range keys[from:end] {
			to[from+c] += next[part][key]
		}
	})
	return starts
}

// shares returns the number of threads that n cells are worth.
func shares(n int) int { return min(runtime.GOMAXPROCS(0), 1+n>>15) }

// inShares runs a task on each of some parts of [0, n), to the end: a pass that
// stopped halfway would leave indices that the next one could not trust.
func inShares(n, parts int, task func(part, from, end int)) {
	_ = parallel.For(context.Background(), parts, func(part int) {
		from, end := parallel.Share(n, parts, part)
		task(part, from, end)
	})
}

// scatter moves src[c] to dst[to[c]]. The caller checks ctx.
func scatter[T int32 | float64](ctx context.Context, dst, src []T, to []int32) {
	parts := shares(len(src))
	_ = parallel.For(ctx, parts, func(part int) {
		from, end := parallel.Share(len(src), parts, part)
		for c, place := range to[from:end] {
			dst[place] = src[from+c]
		}
	})
}
