package counts

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/tucker"
)

// twins are two sets with the same labels whose loadings span nearly the same space, as those of origins and
// destinations often do. Many corners fit such a space about as well, and the two would settle on
// different ones. So they have the same shares until the corners are found.
type twins struct {
	first, second int
	partner       []int // in the first set, of each node of the second; -1 if it has none
}

// findTwins returns nil if there are none.
func (d *Data) findTwins(ctx context.Context, t *tucker.Fit) *twins {
	const apart = 0.05 // the mean squared sine of the angles between their contrasts
	for second := range d.Sets {
		for first := range second {
			u, v := t.Loadings(&d.Sets[first]), t.Loadings(&d.Sets[second])
			if u.Cols == 1 || u.Cols != v.Cols || max(u.Rows, v.Rows) > 2*min(u.Rows, v.Rows) {
				continue
			}
			found := &twins{first, second, store.Places(d.Sets[first].Labels, d.Sets[second].Labels)}
			matched := kernel.NewMatrix(v.Rows, v.Cols)
			for i, partner := range found.partner {
				if partner >= 0 {
					copy(matched.Row(i), u.Row(partner))
				}
			}
			if float64(u.Cols)-linalg.SumOfSquares(linalg.MulT(ctx, matched, v).Data) < apart*float64(u.Cols-1) {
				return found
			}
		}
	}
	return nil
}

func (t *twins) has(s int) bool { return t != nil && (s == t.first || s == t.second) }

// follows reports whether a set is the second.
func (t *twins) follows(s int) bool { return t != nil && s == t.second }

// labels gives each node of the second set the cluster of its partner, or -1.
func (t *twins) labels(first []int) []int {
	second := make([]int, len(t.partner))
	for i, partner := range t.partner {
		if second[i] = -1; partner >= 0 {
			second[i] = first[partner]
		}
	}
	return second
}

// pool gives a node's events in the two sets the shares that they have together.
func (t *twins) pool(events []kernel.Matrix) {
	for i, partner := range t.partner {
		if partner < 0 {
			continue
		}
		a, b := events[t.first].Row(partner), events[t.second].Row(i)
		first, second := linalg.Sum(a), linalg.Sum(b)
		floats.Add(a, b)
		floats.ScaleTo(b, second/(first+second+leastRate), a)
		floats.Scale(first/(first+second+leastRate), a)
	}
}
