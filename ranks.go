package tenmix

import (
	"context"

	"github.com/tenmix/tenmix/internal/rank"
	"github.com/tenmix/tenmix/internal/selection"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/tensor"
)

// The rules that choose a rank.
const (
	// HeldOutRule keeps the directions that a held-out half of the cells confirms.
	HeldOutRule = "held-out cells"
	// ElbowRule is a rule of thumb for data with no noise floor in reach.
	ElbowRule = "elbow"
)

// A RankChoice is a mode's spectrum, and the number of communities it suggests.
type RankChoice struct {
	Name   string    `json:"name"`
	Rank   int       `json:"rank"`
	Rule   string    `json:"rule"`
	Values []float64 `json:"values"`
	// NoiseEdge is what a value had to exceed; it is 0 under [ElbowRule].
	NoiseEdge float64 `json:"noise_edge"`
}

// Ranks chooses the number of communities in each mode of x, as the estimators
// do when none is given. Two modes that are the same nodes share one entry.
func Ranks(ctx context.Context, x *tensor.Tensor, opts Options) ([]RankChoice, error) {
	return run(ctx, x, opts, ranks)
}

func ranks(ctx context.Context, x *store.Tensor, opts Options) (modes []RankChoice, err error) {
	opts.Ranks, opts.Start = nil, nil
	est, err := newEstimator(ctx, x, opts, rank.Check)
	if err != nil {
		return nil, err
	}
	choice, err := chooseOpenRanks(ctx, est)
	if err != nil {
		return nil, err
	}
	for s, m := range choice.Sets {
		modes = append(modes, newRankChoice(est.Sets[s].Name, m))
	}
	return modes, nil
}

func newRankChoice(name string, m selection.Mode) RankChoice {
	c := RankChoice{Name: name, Rank: m.Rank, Rule: HeldOutRule, Values: m.Values, NoiseEdge: m.NoiseEdge}
	if m.ByElbow {
		c.Rule = ElbowRule
	}
	return c
}
