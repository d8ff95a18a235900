package inspect

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/leading"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/tensor"
)

// A Profile is the mean cell of each community of one mode at each label of another, in the input's units.
// A node's cells count by its share.
type Profile struct {
	Communities []string
	Other       tensor.Mode
	Means       *mat.Dense // by label and community; NaN where there is no cell
	Overall     []float64  // the same over all nodes

	// contrasts says, by label and community, how far a mean stands above or below the overall one, on a scale that all labels share.
	contrasts kernel.Matrix
}

// A Trait is the labels of a mode at which a community stands out most.
type Trait struct {
	Mode      string
	High, Low []string
}

// Traits says what sets a community apart, in those of its mode's profiles where it differs much.
func Traits(profiles []Profile, community int) (traits []Trait) {
	const named, notable = 3, 0.25 // labels of each kind; and the part of the strongest contrast that another must have
	strongest, strengths := 0.0, make([]float64, len(profiles))
	for p, profile := range profiles {
		if community < 0 || community >= profile.contrasts.Cols {
			return nil
		}
		strengths[p] = floats.Norm(mat.Col(nil, community, profile.contrasts.Dense()), 1)
		strongest = max(strongest, strengths[p])
	}
	for p, profile := range profiles {
		if strengths[p] <= notable*strongest {
			continue
		}
		contrasts := mat.Col(nil, community, profile.contrasts.Dense())
		pick := func(sign float64) (labels []string) {
			top, least := leading.New(named), notable*notable*floats.Norm(contrasts, math.Inf(1))
			for i, contrast := range contrasts {
				if sign*contrast > least {
					top.Offer(i, sign*contrast)
				}
			}
			for _, i := range top.Items() {
				labels = append(labels, profile.Other.Labels[i])
			}
			return labels
		}
		traits = append(traits, Trait{profile.Other.Name, pick(1), pick(-1)})
	}
	return traits
}

// A profiler projects a tensor on the shares of all modes but one. As shares sum
// to 1, that gives the sums at the mode's labels for the communities of every other.
type profiler struct {
	fit    *tenmix.Fit
	shares []*mat.Dense
	// By mode: the sums of the fitted cells, of the cells in the input's units, and of their presence.
	sums, inputs, counts []kernel.Matrix
}

func (p *profiler) profiles(ctx context.Context, x *store.Tensor) (profiles [][]Profile, err error) {
	if err := p.project(ctx, x); err != nil {
		return nil, err
	}
	for k := range x.Modes {
		if len(x.Nodes) == 2 && k == x.Nodes[1] {
			continue
		}
		var own []Profile
		for other, mode := range x.Modes {
			if other != k {
				own = append(own, p.profile(ctx, k, other, mode))
			}
		}
		profiles = append(profiles, own)
	}
	return profiles, nil
}

func (p *profiler) project(ctx context.Context, x *store.Tensor) (err error) {
	modes, incomplete := store.AxesOf(store.RowMajor, len(x.Modes)), p.fit.Diagnostics.Has(tenmix.MissingCells)
	sum := func(x *store.Tensor) ([]kernel.Matrix, error) {
		if incomplete {
			return x.View(ctx, store.View{}).Projector().Each(ctx, p.shares, modes)
		}
		return x.Projector().Each(ctx, p.shares, modes)
	}
	if p.sums, err = sum(x); err != nil {
		return err
	}
	if incomplete {
		if p.counts, err = x.View(ctx, store.View{Presence: true}).Projector().Each(ctx, p.shares, modes); err != nil {
			return err
		}
	}
	for k := len(p.counts); k < len(modes); k++ {
		p.counts = append(p.counts, kernel.NewMatrix(p.sums[k].Rows, p.sums[k].Cols))
		store.Constant(x.Shape(), 1).AddProjection(ctx, p.counts[k].Dense(), p.shares, k)
	}
	input, steps := x, p.fit.Rescaling.Undoing(x.Modes)
	for _, step := range steps {
		if input, err = input.Rewrite(ctx, step.Mode, step.Map); err != nil {
			return err
		}
	}
	if p.inputs = p.sums; steps != nil {
		p.inputs, err = sum(input)
	}
	return err
}

func (p *profiler) profile(ctx context.Context, k, other int, mode tensor.Mode) Profile {
	ranks := (&store.LowRank{Factors: p.shares}).Ranks()
	ranks[other] = 1
	stride, margin := dims.Strides(ranks)[k], kernel.NewMatrix(p.sums[other].Cols, ranks[k])
	for column := range margin.Rows {
		margin.Row(column)[column/stride%ranks[k]] = 1
	}
	sums, means, counts := linalg.Mul(ctx, p.sums[other], margin), linalg.Mul(ctx, p.inputs[other], margin), linalg.Mul(ctx, p.counts[other], margin)
	profile := Profile{Communities: p.fit.Core.Modes[k].Labels, Other: mode, Means: means.Dense(), contrasts: sums}
	for i := range means.Rows {
		profile.Overall = append(profile.Overall, linalg.Sum(means.Row(i))/linalg.Sum(counts.Row(i)))
		floats.Div(means.Row(i), counts.Row(i))
	}
	if p.fit.Family == tenmix.Counts {
		contrastParts(sums, counts)
	} else {
		contrastMeans(sums, counts)
	}
	copy(sums.Data, linalg.Filled(sums, 0).Data)
	return profile
}

// contrastMeans replaces sums by the signed squares of their means' distances from the overall ones, over the number of labels.
func contrastMeans(sums, counts kernel.Matrix) {
	for i := range sums.Rows {
		overall := linalg.Sum(sums.Row(i)) / linalg.Sum(counts.Row(i))
		for j, sum := range sums.Row(i) {
			distance := sum/counts.Row(i)[j] - overall
			sums.Row(i)[j] = distance * math.Abs(distance) / float64(sums.Rows)
		}
	}
}

// contrastParts does the same for the roots of the parts that the labels have in a community's counts, and so adds up to Hellinger's distance.
func contrastParts(sums, counts kernel.Matrix) {
	overall, totals := make([]float64, sums.Rows), make([]float64, sums.Cols)
	for i := range overall {
		overall[i] = linalg.Sum(sums.Row(i)) / max(linalg.Sum(counts.Row(i)), 1)
		for j, cells := range counts.Row(i) {
			sums.Row(i)[j] /= max(cells, 1e-9)
		}
		floats.Add(totals, sums.Row(i))
	}
	floats.Scale(1/linalg.Sum(overall), overall)
	for i, part := range overall {
		for j, mean := range sums.Row(i) {
			distance := math.Sqrt(mean/totals[j]) - math.Sqrt(part)
			sums.Row(i)[j] = distance * math.Abs(distance)
		}
	}
}
