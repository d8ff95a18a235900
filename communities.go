package tenmix

import (
	"context"
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/sbm"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/tensor"
)

// The codes of the diagnostics that only [Communities] gives.
const (
	RankLikelihood  Code = "rank-likelihood"
	NegativeWeights Code = "negative-weights"
	BestStart       Code = "best-start"
	RankAtLimit     Code = "rank-at-limit"
)

// Communities finds the communities that the layers of a network share. Each
// layer has its own affinities between them, and its own degree for each node.
//
// x.Nodes names the two ends of an edge, and any other modes together index the
// layers. A missing cell is no edge. A layer A that is not symmetric becomes A + A'.
//
// [Paper] is DC-MASE (Agterberg, Lubberts and Arroyo): k-means on a joint
// embedding of the layers. [Auto] damps the weights and maximises the model's
// Poisson likelihood, from one spectral start if that is plainly enough and
// otherwise from several.
func Communities(ctx context.Context, x *tensor.Tensor, opts Options) (*Fit, error) {
	return run(ctx, x, opts, communities)
}

func communities(ctx context.Context, x *store.Tensor, opts Options) (*Fit, error) {
	p, err := newNetworkProblem(ctx, x, opts)
	if err != nil {
		return nil, err
	}
	if p.K == 0 {
		if err := p.chooseK(ctx); err != nil {
			return nil, err
		}
	}
	if err := p.layers.CheckMemory(p.K); err != nil {
		return nil, err
	}
	estimate := p.byLikelihood
	if p.fit.Method == Paper {
		estimate = p.dcmase
	}
	joint, z, err := estimate(ctx)
	if err != nil {
		return nil, err
	}
	if err := p.describe(ctx, joint, &z); err != nil {
		return nil, err
	}
	return p.fit, nil
}

func (p *networkProblem) dcmase(ctx context.Context) (joint sbm.Embedding, z sbm.Partition, err error) {
	p.Progress("embedding the layers")
	if joint, err = p.layers.Embed(ctx, p.Search); err != nil {
		return joint, z, err
	}
	p.Progress("clustering the nodes")
	z, err = joint.Cluster(ctx, p.Seed)
	return joint, z, err
}

func (p *networkProblem) byLikelihood(ctx context.Context) (joint sbm.Embedding, z sbm.Partition, err error) {
	if p.start != nil {
		return p.counts.FitFrom(ctx, p.Search, *p.start)
	}
	joint, z, err = p.counts.Fit(ctx, p.Search, p.chosen...)
	p.fit.Diagnostics.Note(BestStart, "", "the most likely fit started from %s", z.Start)
	return joint, z, err
}

func (p *networkProblem) chooseK(ctx context.Context) error {
	if p.counts.Empty() {
		return message.DataErrorf(NothingExplained, "no weight is positive, so the likelihood cannot choose the number of communities; give {ranks}")
	}
	z, err := p.counts.Choose(ctx, p.Search)
	if err != nil {
		return err
	}
	p.K, p.chosen = z.K, []sbm.Partition{z}
	p.fit.Diagnostics.Note(RankLikelihood, "", "the number of communities is %d, as more would not make the network clearly more likely", p.K)
	if p.K > sbm.MostChosen*3/4 {
		p.fit.Diagnostics.Warn(RankAtLimit, "", "there may be more than %d communities, as the search stops at %d; give {ranks} for more", p.K, sbm.MostChosen)
	}
	return nil
}

// A networkProblem is a network and options, checked and ready for an estimator.
type networkProblem struct {
	sbm.Search
	x      *store.Tensor
	layers *sbm.Network
	counts *sbm.Counts     // nil if no likelihood is needed
	chosen []sbm.Partition // the one that settled K, if that was left open
	start  *sbm.Partition  // nil for the method's own
	fit    *Fit
}

func newNetworkProblem(ctx context.Context, x *store.Tensor, opts Options) (*networkProblem, error) {
	k, err := checkNetwork(x, opts)
	if err != nil {
		return nil, err
	}
	p := &networkProblem{x: x, fit: &Fit{Model: CommunitiesModel, Method: opts.Method, Nodes: x.Nodes}}
	// An eigenvalue's error is the square of its vector's.
	p.Search = sbm.Search{K: k, Tolerance: math.Sqrt(opts.Tolerance), MaxSteps: opts.MaxSweeps, Seed: opts.Seed, Progress: opts.Progress, Stages: x.Stages()}
	p.Progress("gathering the layers")
	if p.layers, err = sbm.From(ctx, x); err != nil {
		return nil, err
	}
	if n := len(p.layers.Nodes); k > n {
		return nil, message.DataErrorf(RankTooHigh, "%d communities exceed the %d nodes that have an edge; lower {ranks}", k, n)
	}
	if opts.Method == Auto && p.layers.Signed() {
		p.fit.Method = Paper
		p.fit.Diagnostics.Note(NegativeWeights, "", "some weights are negative and so cannot be counts: the spectral method was used, without the likelihood")
	}
	if opts.Start != nil {
		if err := p.startAt(opts.Start); err != nil {
			return nil, err
		}
	}
	if p.fit.Method == Auto || p.K == 0 {
		p.counts, err = p.layers.Counts(ctx)
	}
	return p, err
}

// startAt takes the communities of an earlier fit for the start. Nodes that had none begin in the first.
func (p *networkProblem) startAt(start *Fit) error {
	if p.fit.Method == Paper {
		return message.OptionErrorf("the spectral method has no steps to start; leave out {start}")
	}
	labels := p.x.Modes[p.x.Nodes[0]].Labels
	if start.Check() != nil || start.Modes[0].Communities == nil || !slices.Equal(start.Modes[0].Labels, labels) || p.K != 0 && p.K != start.Modes[0].Rank {
		return message.OptionErrorf("{start} is not a fit of these nodes with this number of communities")
	}
	p.K = start.Modes[0].Rank
	if n := len(p.layers.Nodes); p.K > n {
		return message.DataErrorf(RankTooHigh, "the %d communities of {start} exceed the %d nodes that have an edge", p.K, n)
	}
	p.start = &sbm.Partition{K: p.K}
	for _, i := range p.layers.Nodes {
		p.start.Labels = append(p.start.Labels, max(0, start.Modes[0].Communities[i]))
	}
	return nil
}

// checkNetwork returns the number of communities asked for, or 0 to choose it.
func checkNetwork(x *store.Tensor, opts Options) (k int, err error) {
	if len(opts.Ranks) > 0 {
		k = opts.Ranks[0]
	}
	switch {
	case opts.Method == HOSVD:
		return 0, message.OptionErrorf("communities has no method %q; choose %s or %s", HOSVD, Auto, Paper)
	case len(opts.Ranks) > 1:
		return 0, message.OptionErrorf("the layers share their communities, so {ranks} takes one number, not %d", len(opts.Ranks))
	case k < 0:
		return 0, message.OptionErrorf("the number of communities cannot be %d", k)
	case len(x.Nodes) == 0:
		return 0, message.OptionErrorf("a network needs two modes that are the same nodes; name them with {nodes}")
	}
	return k, nil
}
