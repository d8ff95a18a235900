package tensorio

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/words"
)

// whyAbsentIsZero returns the reason why a cell with no row is plainly 0, or ""
// if it may as well be unknown, or if the options say what it is.
func (o *Options) whyAbsentIsZero(l *listing) string {
	const sparse = 0.05
	switch {
	case o.Absent != "" || l.kind == fromMatrix:
		return "" // a matrix spells out its zeros
	case l.kind == fromArray:
		return "the format leaves out zeros"
	case l.counted:
		return "rows are counted"
	case l.isNetwork():
		return "this is a network"
	case float64(l.rows()) < sparse*l.volume() && !comm.Any(l.comm, slices.ContainsFunc(l.cells.Values, isNoCount)):
		return "the values are sparse counts"
	}
	return ""
}

func isNoCount(v float64) bool { return v < 0 || v > math.Floor(v) }

// settleAbsent decides what the cells with no row are, a diagonal that was cut aside.
func (r *reader) settleAbsent(l *listing, whyZero string, diagonal []int) error {
	cells := l.volume() - l.diagonalCells(diagonal)
	absent := cells - float64(l.rows())
	switch {
	case absent == 0 || r.Absent == AbsentZero:
	case r.Absent == AbsentMissing:
		l.cells.Absent = store.Missing
	case whyZero == "":
		return message.Errorf("%.0f of the %.0f combinations of %s have no row%s; if they are 0 give {absent=zero}, and if they are unknown give {absent=missing}",
			absent, cells, words.List(l.names()), l.strayLabel(absent))
	case l.kind != fromArray:
		r.note("absent-zero", "a combination with no row is 0, as %s", whyZero)
	}
	return nil
}

func (l *listing) missing(ctx context.Context) float64 {
	missing := float64(comm.Total(l.comm, countMissing(ctx, l.cells.Values)))
	if l.cells.Absent == store.Missing {
		missing += l.volume() - float64(l.rows())
	}
	return missing
}

func countMissing[T store.Float](ctx context.Context, values []T) int {
	var all atomic.Int64
	inBlocks(ctx, len(values), func(from, to int) {
		var n int64
		for _, v := range values[from:to] {
			if math.IsNaN(float64(v)) {
				n++
			}
		}
		all.Add(n)
	})
	return int(all.Load())
}
