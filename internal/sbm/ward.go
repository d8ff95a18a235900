package sbm

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/partition"
)

// A ward compares communities by the roots of where their edges end. That distance is Hellinger's,
// so Ward's criterion is about the log likelihood that a merger loses, with no logarithm to take.
type ward struct {
	roots   table
	volumes Matrix // by community and view
	costs   Matrix // above the diagonal
	left    []int  // the communities not yet joined to another
}

func newWard(m *model) *ward {
	k := m.q.Cols
	w := &ward{table{kernel.NewMatrix(k, m.lift.Cols)}, m.volumes.Transposed(), kernel.NewMatrix(k, k), partition.Identity(k)}
	for a := range k {
		for v := range m.views {
			roots := floats.MulTo(w.roots.in(v, a), m.lift.in(v, a), m.shares.Row(v+m.views[v].mirror))
			for b, chance := range roots {
				roots[b] = math.Sqrt(chance)
			}
		}
		for b := range a {
			w.measure(b, a)
		}
	}
	return w
}

func (w *ward) measure(a, b int) {
	cost := 0.0
	for v, x := range w.volumes.Row(a) {
		if y := w.volumes.Row(b)[v]; x > 0 && y > 0 {
			these, those, cosine := w.roots.in(v, a), w.roots.in(v, b), 0.0
			for c, root := range these {
				cosine += root * those[c]
			}
			cost += 4 * x * y / (x + y) * (1 - cosine)
		}
	}
	w.costs.Row(min(a, b))[max(a, b)] = cost
}

// closest returns the communities a < b with the least cost, as a multiple of their weight.
func (w *ward) closest(weight func(a, b int) float64) (a, b int, cost float64) {
	a, b, cost = w.left[0], w.left[1], math.Inf(1)
	for place, q := range w.left {
		for _, p := range w.left[:place] {
			if c := w.costs.Row(p)[q] / weight(p, q); c < cost {
				a, b, cost = p, q, c
			}
		}
	}
	return a, b, cost
}

// join groups the communities into k, the closest first.
func (w *ward) join(k int) (groups []int) {
	for groups = partition.Identity(w.roots.Rows); len(w.left) > k; {
		a, b, _ := w.closest(func(int, int) float64 { return 1 })
		for v, y := range w.volumes.Row(b) {
			x, these := w.volumes.Row(a)[v], w.roots.in(v, a)
			for c, other := range w.roots.in(v, b) {
				if y > 0 {
					these[c] = math.Sqrt((x*these[c]*these[c] + y*other*other) / (x + y))
				}
			}
			w.volumes.Row(a)[v] += y
		}
		for c, group := range groups {
			if group == b {
				groups[c] = a
			}
		}
		w.left = slices.DeleteFunc(w.left, func(c int) bool { return c == b })
		for _, c := range w.left {
			w.measure(a, c)
		}
	}
	renumber(groups)
	return groups
}

// separated reports whether the edges tell every two communities apart by more
// than a bit for each of their nodes, which is more than halving one could gain.
func (m *model) separated() bool {
	_, _, cost := newWard(m).closest(func(a, b int) float64 { return m.sizes[a] + m.sizes[b] })
	return cost > math.Ln2
}
