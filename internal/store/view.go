package store

import (
	"context"

	"github.com/tenmix/tenmix/internal/kernel"
)

// A View maps each cell to its residual from a fit, or to a function of that.
// Missing cells become 0, so the zero View fills them in and does nothing else.
//
// No pass visits a sparse tensor's zeros. Where there are such zeros and a Fit,
// a view has no Gram operator, and no Squares if it squares its cells.
type View struct {
	// Fit is subtracted first; nil stands for 0.
	Fit *LowRank
	// Width, if not 0, is that of the pseudo-Huber loss: it takes a residual e to e / sqrt(1 + (e/Width)^2).
	Width float64
	// Square squares the outcome.
	Square bool
	// Presence makes every cell 1 that is not missing, whatever the fit and the loss.
	Presence bool
	// Split, if set, multiplies each cell by the weight of its side.
	Split *Split
	// Workspace, if set, is memory to work in. An earlier view that had it must not be used again.
	Workspace *Workspace
}

// A Workspace is memory that serves one view or projector after another. The zero value is ready for use.
type Workspace struct{ fit, kept kernel.Matrix }

// View returns the passes over a view of the cells.
func (x *Tensor) View(ctx context.Context, v View) Passes {
	if v.Presence {
		v = View{Presence: true, Split: v.Split}
	}
	return x.noted(x.cells.view(ctx, v), &v)
}

func (v *View) loss() kernel.Loss {
	return kernel.Loss{Width: v.Width, Square: v.Square, Presence: v.Presence}
}
