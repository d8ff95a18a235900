package inspect

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/words"
	"github.com/tenmix/tenmix/score"
	"github.com/tenmix/tenmix/tensor"
)

// The codes of what [Resample] says.
const (
	Stable   tenmix.Code = "stable"
	Unstable tenmix.Code = "unstable"
)

// leastStable is the mean stability under which a community is not to be trusted.
const leastStable = 0.75

// Resample fits random halves of the cells, each from its own seed. A half varies about the whole as the whole does about the truth.
// It sets each mode's Stability to how often a node keeps its community, and adds to the fit's diagnostics which communities are not stable.
func Resample(ctx context.Context, x *tensor.Tensor, fit *tenmix.Fit, draws int, opts tenmix.Options) (err error) {
	defer parallel.Recover(&err)
	h, err := newHider(ctx, x, fit, opts)
	switch {
	case err != nil:
		return err
	case draws < 1:
		return message.OptionErrorf("{resample} must be 1 or more, not %d", draws)
	case fit.Model == tenmix.TuckerModel:
		return message.OptionErrorf("loadings have no communities to {resample}")
	}
	kept, seen := make([][]float64, len(fit.Modes)), make([][]float64, len(fit.Modes))
	for s, m := range fit.Modes {
		kept[s], seen[s] = make([]float64, len(m.Labels)), make([]float64, len(m.Labels))
	}
	for draw := range draws {
		if h.opts.Seed++; opts.Progress != nil {
			opts.Progress(fmt.Sprintf("subsample %d of %d", draw+1, draws))
		}
		half, _, err := h.hide(ctx, 0.5, h.opts.Seed)
		if err != nil {
			return err
		}
		refit, err := estimators[fit.Model](ctx, half, h.opts)
		if err != nil && !errors.As(err, new(tenmix.DataError)) {
			return err
		}
		for s := range fit.Modes {
			if err != nil { // half the data do not hold these communities, so no node kept its own
				floats.AddConst(1, seen[s])
			} else if err := tallyKept(kept[s], seen[s], fit.Modes[s].Partition(), refit.Modes[s].Partition()); err != nil {
				return err
			}
		}
	}
	for s := range fit.Modes {
		floats.Div(kept[s], seen[s])
		fit.Modes[s].Stability = kept[s]
		fit.Diagnostics.Add(verdict(&fit.Modes[s], draws)...)
	}
	return nil
}

// tallyKept leaves out the nodes that lost all their data.
func tallyKept(kept, seen []float64, first, again []int) error {
	matched, err := score.Matched(again, first)
	for i, community := range matched {
		if again[i] < 0 || first[i] < 0 {
			continue
		}
		if seen[i]++; community == first[i] {
			kept[i]++
		}
	}
	return err
}

func verdict(m *tenmix.ModeFit, draws int) (say tenmix.Diagnostics) {
	const named = 10
	sums, sizes := make([]float64, m.Rank), make([]float64, m.Rank)
	for i, community := range m.Partition() {
		if community >= 0 && m.Stability[i] >= 0 {
			sums[community], sizes[community] = sums[community]+m.Stability[i], sizes[community]+1
		}
	}
	var unstable []string
	for j, name := range m.CommunityNames() {
		if sums[j] < leastStable*sizes[j] {
			unstable = append(unstable, fmt.Sprintf("%q (%.0f%%)", name, 100*sums[j]/sizes[j]))
		}
	}
	if len(unstable) > named {
		unstable = append(unstable[:named], fmt.Sprintf("%d more", len(unstable)-named))
	}
	switch {
	case unstable != nil:
		say.Warn(Unstable, m.Name, "some communities are not stable, as their members keep them in only some fits of half the cells: %s; try lower {ranks}", words.And(unstable))
	case m.Rank > 1:
		say.Note(Stable, m.Name, "every community is stable over %s of half the cells", words.Count(draws, "fit"))
	}
	return say
}
