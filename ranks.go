package tenmix

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/rank"
	"github.com/tenmix/tenmix/internal/selection"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/tensor"
)

// The rules that choose a rank.
const (
	// HeldOutRule takes the last community that lowers the loss on held-out cells, where that gain ends sharply.
	HeldOutRule = "held-out cells"
	// MarkedRule takes the most marked level of a gain that goes on, as it does in most real data.
	MarkedRule = "most marked level"
	// ElbowRule is that of [Paper]: the second elbow of the unfolding's leading singular values.
	ElbowRule = "elbow"
)

// A RankChoice is a mode's curve, and the number of communities that it suggests.
type RankChoice struct {
	Name string `json:"name"`
	Rank int    `json:"rank"`
	Rule string `json:"rule"`
	// Values holds the singular value of each direction. For counts they are those of the
	// cells over the roots of their nodes' sizes, beside the first.
	Values []float64 `json:"values"`
	// Gains holds the fall in the held-out loss from each direction, as a share of the sum of the squared values.
	Gains []float64 `json:"gains,omitempty"`
	// NoiseEdge is the first value that held-out cells did not bear out; 0 if there is none.
	NoiseEdge float64 `json:"noise_edge"`
}

// Ranks chooses the number of communities in each mode of x, as [Mixed]
// does when none is given. Two modes that are the same nodes share one entry.
func Ranks(ctx context.Context, x *tensor.Tensor, opts Options) ([]RankChoice, error) {
	return run(ctx, x, opts, ranks)
}

func ranks(ctx context.Context, x *store.Tensor, opts Options) (modes []RankChoice, err error) {
	opts.Ranks, opts.Start = nil, nil
	a, err := newAnalysis(ctx, x, opts, rank.Check)
	if err != nil {
		return nil, err
	}
	if err = a.chooseFamily(ctx); err == nil && a.counts == nil {
		err = a.forShares(ctx)
	}
	for s := 0; s < len(a.Sets) && err == nil; s++ {
		modes = append(modes, a.rankChoice(s))
	}
	return modes, err
}

func (a *analysis) rankChoice(s int) RankChoice {
	curve := &a.choice.Curves[s]
	c := RankChoice{
		Name: a.Sets[s].Name, Rank: a.Ranks[a.Sets[s].Modes[0]],
		Rule: map[selection.Rule]string{selection.End: HeldOutRule, selection.Marked: MarkedRule, selection.Elbow: ElbowRule}[a.choice.Rules[s]],
	}
	for _, strength := range curve.Strengths {
		if a.counts != nil {
			c.Values = append(c.Values, math.Sqrt(strength/curve.Strengths[0]))
		} else {
			c.Values = append(c.Values, a.InUnits(math.Sqrt(strength))...)
		}
	}
	for j := range curve.Borne {
		c.Gains = append(c.Gains, curve.Gain(j)/(floats.Sum(curve.Strengths)+math.SmallestNonzeroFloat64))
	}
	if n := curve.Confirmed(); n < len(curve.Borne) {
		c.NoiseEdge = c.Values[n]
	}
	return c
}

func (c *RankChoice) note() Diagnostic {
	d := Diagnostic{Code: RankHeldOut, Level: Note, Mode: c.Name, Message: "no further community predicts held-out cells better"}
	switch c.Rule {
	case MarkedRule:
		d.Code, d.Message = RankMarked, message.Sprintf("finer communities exist, but each adds much less; give {ranks} to see them")
	case ElbowRule:
		d.Code, d.Message = RankElbow, message.Sprintf("the rank is the paper's elbow of the spectrum, a rule of thumb; try other {ranks} too")
	}
	return d
}
