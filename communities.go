package tenmix

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/tenmix/tenmix/internal/network"
	"github.com/tenmix/tenmix/tensor"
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

func (p *networkProblem) dcmase(ctx context.Context) (joint network.Embedding, z network.Partition, err error) {
	p.Progress("embedding the layers")
	if joint, err = p.layers.Embed(ctx, p.Search); err != nil {
		return joint, z, err
	}
	p.Progress("clustering the nodes")
	z, err = joint.Cluster(ctx, p.Seed)
	return joint, z, err
}

func (p *networkProblem) byLikelihood(ctx context.Context) (joint network.Embedding, z network.Partition, err error) {
	joint, z, err = p.counts.Fit(ctx, p.Search, p.chosen...)
	p.fit.Notes = append(p.fit.Notes, fmt.Sprintf("The most likely fit started from %s.", z.Start))
	return joint, z, err
}

func (p *networkProblem) chooseK(ctx context.Context) error {
	if p.counts.Empty() {
		return errors.New("no weight is positive, so the likelihood cannot choose the number of communities; give --ranks")
	}
	z, err := p.counts.Choose(ctx, p.Search)
	if err != nil {
		return err
	}
	p.K, p.chosen = z.K, []network.Partition{z}
	p.fit.Notes = append(p.fit.Notes, fmt.Sprintf("The number of communities, %d, is the least that is about as likely as any.", p.K))
	if p.K > network.MostChosen*3/4 {
		p.fit.warn("there may be more than %d communities, as the search stops at %d; give --ranks for more", p.K, network.MostChosen)
	}
	return nil
}

// A networkProblem is a network and options, checked and ready for an estimator.
type networkProblem struct {
	network.Search
	x      *tensor.Tensor
	layers *network.Network
	counts *network.Counts     // nil if no likelihood is needed
	chosen []network.Partition // the one that settled K, if that was left open
	fit    *Fit
}

func newNetworkProblem(ctx context.Context, x *tensor.Tensor, opts Options) (*networkProblem, error) {
	k, err := checkNetwork(x, opts)
	if err != nil {
		return nil, err
	}
	opts = opts.withDefaults()
	p := &networkProblem{x: x, fit: &Fit{Model: CommunitiesModel, Method: opts.Method}}
	// An eigenvalue's error is the square of its vector's.
	p.Search = network.Search{K: k, Tolerance: math.Sqrt(opts.Tolerance), MaxSteps: opts.MaxSweeps, Seed: opts.Seed, Progress: opts.Progress, Stages: x.Stages()}
	p.Progress("gathering the layers")
	if p.layers, err = network.From(ctx, x); err != nil {
		return nil, err
	}
	if n := len(p.layers.Nodes); k > n {
		return nil, fmt.Errorf("%d communities exceed the %d nodes that have an edge; lower --ranks", k, n)
	}
	if opts.Method == Auto && p.layers.Signed() {
		p.fit.Method = Paper
		p.fit.Notes = append(p.fit.Notes, "Some weights are negative and so cannot be counts: the spectral method was used, without the likelihood.")
	}
	if p.fit.Method == Auto || k == 0 {
		p.counts, err = p.layers.Counts(ctx)
	}
	return p, err
}

// checkNetwork returns the number of communities asked for, or 0 to choose it.
func checkNetwork(x *tensor.Tensor, opts Options) (k int, err error) {
	if len(opts.Ranks) > 0 {
		k = opts.Ranks[0]
	}
	switch nodes, shape := x.Nodes, x.Shape(); {
	case opts.Method == HOSVD:
		return 0, optionErrorf("communities has no method %q; choose %s or %s", HOSVD, Auto, Paper)
	case len(opts.Ranks) > 1:
		return 0, optionErrorf("the layers share their communities, so --ranks takes one number, not %d", len(opts.Ranks))
	case k < 0:
		return 0, optionErrorf("the number of communities cannot be %d", k)
	case len(nodes) != 2 || nodes[0] < 0 || nodes[0] >= nodes[1] || nodes[1] >= len(shape) || shape[nodes[0]] != shape[nodes[1]]:
		return 0, optionErrorf("a network needs two modes that are the same nodes; name them with --nodes")
	}
	return k, opts.Check()
}
