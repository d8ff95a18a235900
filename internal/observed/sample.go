package observed

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/store"
)

// A Sample is some of the observed cells among active nodes.
type Sample struct {
	store.Cells
	// MostlyZero data are counts or 0/1, whose median says nothing of their mean.
	MostlyZero bool
	// Thin data are so far zero that no pass may visit their zeros.
	Thin    bool
	Typical float64 // the size of a cell that is fairly large
}

// Sample draws the sample when it is first asked for.
func (d *Data) Sample(ctx context.Context) *Sample {
	const size = 1 << 15
	if d.sampled != nil {
		return d.sampled
	}
	d.sampled = &Sample{MostlyZero: true, Thin: true}
	fullest := store.SparseFill(len(d.X.Modes))
	if float64(d.X.Count()) < fullest*d.Observed {
		return d.sampled
	}
	s := &d.sampled.Cells
	*s = d.X.Sample(ctx, size, d.Observed, d.Seed)
	inactive := make([]bool, len(s.Values))
	for _, set := range d.Sets {
		for _, k := range set.Modes {
			for c, node := range s.Index[k] {
				inactive[c] = inactive[c] || set.Intercept[node] == 0
			}
		}
	}
	s.Drop(ctx, inactive)
	zeros := floats.Count(func(v float64) bool { return v == 0 }, s.Values)
	if len(s.Values) > 0 {
		d.sampled.Typical = linalg.SizeQuantile(s.Values, 0, 0.95)
	}
	fill := 1 - float64(zeros)/float64(len(s.Values))
	d.sampled.MostlyZero, d.sampled.Thin = !(fill > 0.5), !(fill >= fullest)
	return d.sampled
}
