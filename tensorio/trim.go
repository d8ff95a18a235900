package tensorio

import (
	"context"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/words"
)

// trim drops the labels that have too few non-zero cells, and then those that
// have too few without them, until none is left.
func (r *reader) trim(ctx context.Context, l *listing) error {
	dropped := make([][]string, len(r.Min))
	for again := true; again; {
		again = false
		for m, least := range r.Min {
			k, err := l.find(least.Mode)
			if err != nil {
				return message.Errorf("{min}: %w", err)
			}
			labels, before := l.modes[k].Labels, len(dropped[m])
			few := make([]bool, len(labels))
			for i, cells := range l.countNonzero(l.twins(k)) {
				if few[i] = cells < least.Cells; few[i] {
					dropped[m] = append(dropped[m], labels[i])
				}
			}
			switch len(dropped[m]) - before {
			case 0:
			case len(labels):
				return message.Errorf("{min=%s=%d} leaves no label; try a smaller number", least.Mode, least.Cells)
			default:
				l.dropLabels(ctx, l.twins(k), few)
				again = true
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	for m, least := range r.Min {
		if len(dropped[m]) > 0 {
			r.note("labels-dropped", "{min=%s=%d} dropped %s: %s", least.Mode, least.Cells, words.Count(len(dropped[m]), "label"), words.List(dropped[m]))
		}
	}
	return nil
}

// countNonzero counts the non-zero cells in which each label of some twin modes appears.
func (l *listing) countNonzero(modes []int) []int {
	counts := make([]int, len(l.modes[modes[0]].Labels))
	first, second := l.cells.Index[modes[0]], l.cells.Index[modes[len(modes)-1]]
	for cell, v := range l.cells.Values {
		if !isNonzero(v) {
			continue
		}
		counts[first[cell]]++
		if second[cell] != first[cell] {
			counts[second[cell]]++
		}
	}
	return comm.Totals(l.comm, counts)
}
