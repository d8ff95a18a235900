package tensorio

import (
	"context"
	"errors"

	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/words"
)

// rescaledBytes is the memory that rescaling takes for each cell.
const rescaledBytes = 16

// rescale applies the transform, and then standardizes. It takes x over.
func (r *reader) rescale(ctx context.Context, x *store.Tensor) (_ *store.Tensor, err error) {
	if r.Transform == "" && r.Standardize == "" {
		return x, nil
	}
	defer func(original *store.Tensor) { err = errors.Join(err, original.Close()) }(x)
	if err := r.budget.Check(rescaledBytes*float64(x.Held()), "rescaling the cells"); err != nil {
		return nil, err
	}
	if r.Transform != "" {
		if x, err = x.Transform(ctx, r.Transform); err != nil {
			return nil, err
		}
		r.note("transformed", "values transformed by %s", r.Transform)
	}
	if r.Standardize == "" {
		return x, nil
	}
	names := x.Names()
	k, err := words.LookUp(r.Standardize, names, "modes")
	if err != nil {
		return nil, message.Errorf("{standardize}: %w", err)
	}
	r.note("standardized", "each slice of %s scaled to a root mean square of 1", names[k])
	return x.Standardize(ctx, k)
}
