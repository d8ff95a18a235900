package tensorio

import (
	"context"
	"io/fs"
	"math"

	"github.com/tenmix/tenmix/internal/npy"
)

// readSparseArray reads SciPy's sparse .npz, in which entries at one place add up.
func (r *reader) readSparseArray(ctx context.Context, archive fs.FS) (*listing, error) {
	const leastOrder = 2
	s, err := npy.ReadSparse(ctx, archive, func(numbers float64) error { return r.checkRoom(leastOrder, numbers) })
	if err != nil {
		return nil, err
	}
	l, err := r.arrayListing(s.Shape, 0)
	if err != nil {
		return nil, err
	}
	for cell, v := range s.Values {
		if r.na.has(v) {
			s.Values[cell] = math.NaN()
		}
	}
	l.cells.Index, l.cells.Values, l.adds = s.Index, s.Values, true
	return l, r.checkRoom(len(s.Shape), float64(r.listed.Add(int64(len(s.Values)))))
}
