package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"sync/atomic"

	"github.com/tenmix/tenmix/internal/memory"
	"github.com/tenmix/tenmix/internal/parallel"
)

// A Source fills cells with those of an array from the given one on.
type Source[T Float] func(ctx context.Context, cells []T, first int) error

// slabBytes is about how much of a streamed array is worked on while as much again is read.
var slabBytes = 16 << 20

// streamed is an array that stays where it is, and is read anew in every pass.
type streamed[T Float] struct {
	defaults
	slabs
	read  Source[T]
	spare atomic.Pointer[[2][]T] // the buffers of the last pass
	// failure is the first error of the source. Where it cannot be returned, the next pass does so.
	failure atomic.Pointer[error]
}

// Stream returns a tensor that holds only a few slices at a time. Every pass
// reads the source from end to end, one slab ahead of the arithmetic. axes lists
// the modes as they lie in the source, the slowest first.
func Stream[T Float](modes []Mode, axes []int, read Source[T]) (*Tensor, error) {
	sizes, err := sizesAlong(modes, axes)
	if err != nil {
		return nil, err
	}
	return &Tensor{Modes: modes, cells: newStreamed(sizes, axes, read)}, nil
}

// Load is [Stream] for a source that fits in memory: it is read once.
func Load[T Float](ctx context.Context, modes []Mode, axes []int, read Source[T]) (*Tensor, error) {
	sizes, err := sizesAlong(modes, axes)
	if err != nil {
		return nil, err
	}
	values := memory.Make[T](product(sizes))
	return &Tensor{Modes: modes, cells: denseOver(values, sizes, axes)}, read(ctx, values, 0)
}

func sizesAlong(modes []Mode, axes []int) ([]int, error) {
	sizes := make([]int, len(modes))
	for k, mode := range modes {
		axis := slices.Index(axes, k)
		if axis < 0 || len(axes) != len(modes) {
			return nil, fmt.Errorf("the axes %v are not an order of %d modes", axes, len(modes))
		}
		sizes[axis] = len(mode.Labels)
	}
	return sizes, checkModes(modes)
}

func denseOver[T Float](values []T, sizes, modes []int) *dense {
	a := &dense{sizes: sizes, modes: modes}
	a.values.F64, _ = any(values).([]float64)
	a.values.F32, _ = any(values).([]float32)
	return a
}

func newStreamed[T Float](sizes, modes []int, read Source[T]) *streamed[T] {
	s := &streamed[T]{read: read}
	s.slabs = slabs{sizes: sizes, modes: modes, each: s.eachSlab}
	return s
}

// eachSlab fills one buffer while the other is visited.
func (s *streamed[T]) eachSlab(ctx context.Context, visit func(*dense, span) error) error {
	slice := product(s.sizes[1:])
	step := max(1, slabBytes/(slice*bytesOf[T]()))
	buffers, filled := cmp.Or(s.spare.Swap(nil), new([2][]T)), make(chan error, 1)
	defer s.spare.Store(buffers)
	fill := func(from int) {
		buffer, n := &buffers[from/step%2], min(step, s.sizes[0]-from)*slice
		*buffer = slices.Grow((*buffer)[:0], n)[:n]
		filled <- s.fetch(ctx, *buffer, from*slice)
	}
	fill(0)
	for from := 0; ; from += step {
		if err := cmp.Or(<-filled, ctx.Err()); err != nil {
			return err
		}
		at := span{s.modes[0], from, min(from+step, s.sizes[0])}
		slab := denseOver(buffers[from/step%2], slices.Concat([]int{at.size()}, s.sizes[1:]), s.modes)
		if at.to == s.sizes[0] {
			return visit(slab, at)
		}
		go fill(at.to)
		if err := visit(slab, at); err != nil {
			return cmp.Or(err, <-filled)
		}
	}
}

func (s *streamed[T]) fetch(ctx context.Context, cells []T, first int) (err error) {
	defer parallel.Recover(&err)
	if err := s.read(ctx, cells, first); err != nil {
		s.failure.CompareAndSwap(nil, &err)
	}
	return s.err()
}

func (s *streamed[T]) err() error {
	if failure := s.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

func bytesOf[T Float]() int {
	if _, single := any(T(0)).(float32); single {
		return 4
	}
	return 8
}

func (s *streamed[T]) absent() Absent    { return Zero }
func (s *streamed[T]) count() int        { return product(s.sizes) }
func (s *streamed[T]) rounding() float64 { return denseOver([]T{}, nil, nil).rounding() }

func (s *streamed[T]) held() int       { return 0 }
func (s *streamed[T]) extents() []int  { return s.shape() }
func (s *streamed[T]) asSlabs() *slabs { return &s.slabs }

func (s *streamed[T]) view(_ context.Context, v View) Passes { return s.slabs.view(v) }

func (s *streamed[T]) projectorIn(*Workspace) Projector { return s.Projector() }

func (s *streamed[T]) at(index []int) float64 {
	var v [1]T
	if s.fetch(parallel.Serial, v[:], (&dense{sizes: s.sizes, modes: s.modes}).offset(index)) != nil {
		return math.NaN()
	}
	return float64(v[0])
}

func (s *streamed[T]) stored() iter.Seq2[[]int, float64] {
	enough := errors.New("enough")
	return func(yield func([]int, float64) bool) {
		_ = s.each(parallel.Serial, func(slab *dense, at span) error { // a failure is kept
			if !at.yieldStored(slab, yield) {
				return enough
			}
			return nil
		})
	}
}

// yieldStored yields the cells of a span's storage, with their indices in the whole.
func (s span) yieldStored(cells storage, yield func([]int, float64) bool) bool {
	for index, v := range cells.stored() {
		index[s.mode] += s.from
		more := yield(index, v)
		if index[s.mode] -= s.from; !more {
			return false
		}
	}
	return true
}

// rewrite leaves the work to each reading.
func (s *streamed[T]) rewrite(_ context.Context, k int, f func(int, float64) float64) (storage, error) {
	axis := slices.Index(s.modes, k)
	nodes, across := s.sizes[axis], product(s.sizes[axis+1:])
	return newStreamed(s.sizes, s.modes, func(ctx context.Context, cells []T, first int) error {
		if err := s.read(ctx, cells, first); err != nil {
			return err
		}
		return rewriteInto(context.WithoutCancel(ctx), cells, cells, first, nodes, across, f)
	}), nil
}
