package tensorio

import (
	"fmt"
	"math"

	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/words"
)

// checkRoom fails unless there is room to list cells, and for the copy that sorting them takes.
func (r *reader) checkRoom(order int, cells float64) error {
	what := fmt.Sprintf("listing about %.3g cells", cells)
	if err := r.budget.Check(2*float64(4*order+8)*cells, what); err != nil {
		return err
	}
	if cells > math.MaxInt32 {
		return fmt.Errorf("%s would exceed the limit of %d", what, math.MaxInt32)
	}
	return nil
}

// checkRoomToBuild fails unless there is room for a tensor of so many distinct cells.
func (r *reader) checkRoomToBuild(shape []int, cells int) error {
	return r.budget.Check(store.BytesToBuild(shape, cells), "a tensor of "+words.Count(cells, "listed cell"))
}

// keepsEveryRow reports whether each row of a lone file is sure to be a cell of its own.
func (r *reader) keepsEveryRow() bool {
	mayMerge := r.Repeats != "" || len(r.Nodes) > 0 || r.Network || r.Direction != ""
	return !mayMerge && !r.needsList() && !r.editsCells() && !r.several && r.Communicator == nil
}
