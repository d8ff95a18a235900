package tensorio

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/words"
	"github.com/tenmix/tenmix/tensor"
)

// A Rescaling says how the input's values became the cells.
type Rescaling = tensor.Rescaling

// rescaledBytes is the memory that rescaling takes for each cell.
const rescaledBytes = 16

func (o *Options) rescales() bool {
	return o.Transform != "" || len(o.Transforms) > 0 || o.Center != "" || o.Standardize != ""
}

// rescale transforms, centres and standardizes. It takes x over.
func (r *reader) rescale(ctx context.Context, x *store.Tensor) (_ *store.Tensor, err error) {
	if !r.rescales() {
		return x, nil
	}
	defer func(original *store.Tensor) { err = errors.Join(err, original.Close()) }(x)
	if err := r.budget.Check(rescaledBytes*float64(x.Held()), "rescaling the cells"); err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context, *store.Tensor) (*store.Tensor, error){r.transform, r.center, r.standardize} {
		if x, err = step(ctx, x); err != nil {
			return nil, err
		}
	}
	return x, nil
}

func (r *reader) transform(ctx context.Context, x *store.Tensor) (_ *store.Tensor, err error) {
	if r.Transform == "" && len(r.Transforms) == 0 {
		return x, nil
	}
	k, columns := slices.Index(x.Names(), variableMode), []string{r.Value}
	if k >= 0 {
		columns = x.Modes[k].Labels
	}
	own, err := r.transformsOf(columns)
	if err != nil {
		return nil, message.Errorf("{transform}: %w", err)
	}
	done, others := &r.Rescaling, "values"
	if done.Transform = r.Transform; k < 0 || len(own) == 0 {
		done.Transform = cmp.Or(own[r.Value], r.Transform)
		x, err = x.Transform(ctx, done.Transform)
	} else {
		done.Transforms, others = own, "other values"
		bySlice := make([]tensor.Transform, len(columns))
		for i, column := range columns {
			if bySlice[i] = cmp.Or(own[column], r.Transform); own[column] != "" {
				r.note("transformed", "%s transformed by %s", column, own[column])
			}
		}
		x, err = x.TransformSlices(ctx, k, bySlice)
	}
	if err != nil {
		return nil, message.Errorf("{transform}: %w", err)
	}
	if done.Transform != "" {
		r.note("transformed", "%s transformed by %s", others, done.Transform)
	}
	return x, nil
}

// transformsOf returns the transforms that the options give to single value columns.
func (r *reader) transformsOf(values []string) (map[string]tensor.Transform, error) {
	own := make(map[string]tensor.Transform)
	for _, t := range r.Transforms {
		if values[0] == "" {
			return nil, errors.New("there are no value columns; give the transform alone")
		}
		ref := t.Column
		if c, err := strconv.Atoi(ref); err == nil && !slices.Contains(values, ref) && c >= 1 && c <= len(r.columns) {
			ref = r.columns[c-1]
		}
		i, err := words.LookUp(ref, values, "value columns")
		if err != nil {
			return nil, err
		}
		if earlier := own[values[i]]; earlier != "" && earlier != t.Transform {
			return nil, message.Errorf("column %q is given both %s and %s", values[i], earlier, t.Transform)
		}
		own[values[i]] = t.Transform
	}
	return own, nil
}

func (r *reader) center(ctx context.Context, x *store.Tensor) (*store.Tensor, error) {
	if r.Center == "" {
		return x, nil
	}
	k, err := words.LookUp(r.Center, x.Names(), "modes")
	if err == nil {
		r.Rescaling.Centers.Mode = x.Modes[k].Name
		r.note("centered", "each slice of %s centred to a mean of 0", x.Modes[k].Name)
		x, r.Rescaling.Centers.Values, err = x.Center(ctx, k, nil, r.budget)
	}
	if err != nil {
		return nil, message.Errorf("{center}: %w", err)
	}
	return x, nil
}

func (r *reader) standardize(ctx context.Context, x *store.Tensor) (*store.Tensor, error) {
	if r.Standardize == "" {
		return x, nil
	}
	k, err := words.LookUp(r.Standardize, x.Names(), "modes")
	if err != nil {
		return nil, message.Errorf("{standardize}: %w", err)
	}
	scales, err := x.UnitScales(ctx, k)
	if err != nil {
		return nil, err
	}
	divisors := make([]float64, len(scales))
	for i, scale := range scales {
		divisors[i] = 1 / scale
	}
	r.Rescaling.Divisors = store.BySlice{Mode: x.Modes[k].Name, Values: divisors}
	r.note("standardized", "each slice of %s scaled to a root mean square of 1", x.Modes[k].Name)
	return x.Scale(ctx, k, scales)
}
