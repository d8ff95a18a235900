package store

import (
	"context"
	"iter"
	"math"
	"sort"
	"sync"

	"github.com/tenmix/tenmix/internal/memory"
)

// sparse keeps the listed cells once for each mode, so that every pass reads
// them in order and no two threads write to the same node.
type sparse struct {
	defaults
	shape    []int
	byMode   []ordering // the first at once, and the others after a call to sortAll
	bundle   *bundle    // also from sortAll; nil if the fibres are short
	sorting  sync.Mutex
	unlisted Absent
}

// An ordering for mode k has the cells sorted by modes k, k+1, ..., k-1. It
// thus holds the slices of mode k, and within them the fibres along mode k-1.
type ordering struct {
	starts []int32   // node i's slice is cells starts[i] to starts[i+1]
	index  [][]int32 // by mode; nil for mode k
	values []float64
}

// sparseBytes is the memory that n cells take in sparse storage.
func sparseBytes(order, n int) float64 {
	return float64(order) * float64(8+4*(order-1)) * float64(n)
}

// SparseFill returns the share of listed cells below which sparse storage takes less memory than dense.
func SparseFill(order int) float64 { return 8 / sparseBytes(order, 1) }

func newSparse(ctx context.Context, shape []int, c Cells) (*sparse, error) {
	if err := c.Sort(ctx, shape); err != nil {
		return nil, err
	}
	c.addRepeats(ctx)
	starts := startsOf(ctx, c.Index[0], shape[0])
	c.Index[0] = nil
	s := &sparse{shape: shape, byMode: make([]ordering, len(shape)), unlisted: c.Absent}
	s.byMode[0] = ordering{starts: starts, index: c.Index, values: c.Values}
	return s, nil
}

// sortAll makes the orderings after the first. They wait for a pass that needs
// them, because a network or a census never does.
func (s *sparse) sortAll(ctx context.Context) error {
	s.sorting.Lock()
	defer s.sorting.Unlock()
	if s.byMode[1].starts != nil {
		return nil
	}
	var err error
	if s.bundle, err = s.newBundle(ctx); err != nil {
		return err
	}
	shape, d, n := s.shape, len(s.shape), s.count()
	to, roots := memory.Make[int32](n), memory.Make[int32](n)
	// A stable sort by an ordering's last mode gives that mode's ordering.
	for k := d - 1; k > 0; k-- {
		root := (k + 1) % d
		from := &s.byMode[root]
		from.spellOut(roots)
		next := ordering{starts: places(ctx, to, from.index[k], shape[k]), index: make([][]int32, d), values: memory.Make[float64](n)}
		for m, index := range from.index {
			if m == root {
				index = roots
			}
			if m != k {
				next.index[m] = memory.Make[int32](n)
				scatter(ctx, next.index[m], index, to)
			}
		}
		scatter(ctx, next.values, from.values, to)
		if err := ctx.Err(); err != nil {
			return err
		}
		s.byMode[k] = next
	}
	return nil
}

// spellOut writes each cell's node in the ordering's own mode.
func (o *ordering) spellOut(nodes []int32) {
	for i := range len(o.starts) - 1 {
		slice := nodes[o.starts[i]:o.starts[i+1]]
		for c := range slice {
			slice[c] = int32(i)
		}
	}
}

func (s *sparse) absent() Absent { return s.unlisted }

func (s *sparse) count() int { return len(s.byMode[0].values) }

func (s *sparse) held() int { return s.count() }

func (s *sparse) extents() []int { return s.shape }

func (s *sparse) asList() *ordering { return &s.byMode[0] }

func (s *sparse) projectorIn(*Workspace) Projector { return s.Projector() }

func (s *sparse) at(index []int) float64 {
	o := &s.byMode[0]
	first := int(o.starts[index[0]])
	c, found := sort.Find(int(o.starts[index[0]+1])-first, func(c int) int {
		for m := 1; m < len(index); m++ {
			if d := index[m] - int(o.index[m][first+c]); d != 0 {
				return d
			}
		}
		return 0
	})
	switch {
	case found:
		return o.values[first+c]
	case s.unlisted == Missing:
		return math.NaN()
	}
	return 0
}

func (s *sparse) stored() iter.Seq2[[]int, float64] {
	return func(yield func([]int, float64) bool) {
		o, at := &s.byMode[0], make([]int, len(s.shape))
		for i := range s.shape[0] {
			for c := o.starts[i]; c < o.starts[i+1]; c++ {
				at[0] = i
				for m := 1; m < len(at); m++ {
					at[m] = int(o.index[m][c])
				}
				if !yield(at, o.values[c]) {
					return
				}
			}
		}
	}
}
