package tensorio

import (
	"context"
	"slices"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/store"
)

// findDiagonal returns the two modes whose diagonal is to be replaced, or nil.
func (r *reader) findDiagonal(l *listing) (modes []int, err error) {
	if !r.Diagonal.replaced() {
		return nil, nil
	}
	if modes = l.nodes; len(modes) == 0 {
		if modes = l.likelyNodes(); modes == nil {
			return nil, message.Errorf("{diagonal}: %w", l.askNodes())
		}
		if err := l.pairUp(modes); err != nil {
			return nil, message.Errorf("{diagonal}: %w", err)
		}
	}
	r.note("diagonal", "the diagonal of %s and %s is %s", l.modes[modes[0]].Name, l.modes[modes[1]].Name, r.Diagonal)
	return modes, nil
}

// cutDiagonal drops the diagonal's rows, so that what they held is never judged.
func (l *listing) cutDiagonal(ctx context.Context, modes []int) {
	if modes == nil {
		return
	}
	partners, from, to := l.partners(modes), l.cells.Index[modes[0]], l.cells.Index[modes[1]]
	l.keep(ctx, func(cell int) bool { return partners[from[cell]] != to[cell] })
}

// partners gives, for each node of the first of two modes, the node with the
// same label in the second, or -1.
func (l *listing) partners(modes []int) []int32 {
	first, second := l.modes[modes[0]].Labels, l.modes[modes[1]].Labels
	nodes := make(map[string]int32, len(second))
	for j, text := range second {
		nodes[text] = int32(j + 1)
	}
	partners := make([]int32, len(first))
	for i, text := range first {
		partners[i] = nodes[text] - 1
	}
	return partners
}

// diagonalShape is the shape of the tensor without the two modes, and the nodes that they share.
func (l *listing) diagonalShape(modes []int) (rest []int, shared int) {
	rest = l.shape()
	rest[modes[0]], rest[modes[1]] = 1, 1
	return rest, countShared(l.modes[modes[0]].Labels, l.modes[modes[1]].Labels)
}

func (l *listing) diagonalCells(modes []int) float64 {
	if modes == nil {
		return 0
	}
	rest, shared := l.diagonalShape(modes)
	return float64(shared) * dims.Volume(rest)
}

// fillDiagonal lists the diagonal that was cut, unless its absence says the same.
func (r *reader) fillDiagonal(ctx context.Context, l *listing, modes []int) error {
	if modes == nil || !comm.Leads(l.comm) || (r.Diagonal == DiagonalMissing) == (l.cells.Absent == store.Missing) {
		return nil
	}
	v := r.Diagonal.value()
	cell := len(l.cells.Values)
	if err := r.checkRoom(len(l.modes), float64(cell)+l.diagonalCells(modes)); err != nil {
		return message.Errorf("{diagonal=%s}: %w", r.Diagonal, err)
	}
	l.resize(ctx, cell+int(l.diagonalCells(modes)))
	rest, _ := l.diagonalShape(modes)
	for i, j := range l.partners(modes) {
		for slice := 0; j >= 0 && slice < int(dims.Volume(rest)); slice++ {
			at := slice
			for k, n := range slices.Backward(rest) {
				l.cells.Index[k][cell], at = int32(at%n), at/n
			}
			l.cells.Index[modes[0]][cell], l.cells.Index[modes[1]][cell], l.cells.Values[cell] = int32(i), j, v
			cell++
		}
	}
	return nil
}
