package tenmix

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/partition"
	"github.com/tenmix/tenmix/internal/sbm"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/tensor"
)

// The codes of the diagnostics that only [Communities] gives.
const (
	RankLikelihood  Code = "rank-likelihood"
	NegativeWeights Code = "negative-weights"
	DirectionKept   Code = "direction-kept"
	ListedOnce      Code = "listed-once"
	CutOff          Code = "cut-off"
)

// Communities finds the communities that the layers of a network share. Each
// layer has its own affinities between them, and its own degrees for each node.
//
// x.Nodes names the two ends of an edge, and any other modes together index the layers.
// A layer that is not symmetric is directed. But if no pair of nodes appears both ways,
// each is taken to hold both, unless x.Directed is set. A missing cell is unknown.
//
// [Auto] maximises the model's likelihood. Without a rank it finds nested levels of
// communities, and returns the most marked. [Paper] is DC-MASE (Agterberg, Lubberts
// and Arroyo): k-means on a joint embedding of the layers, each taken as A + A'.
func Communities(ctx context.Context, x *tensor.Tensor, opts Options) (*Fit, error) {
	return run(ctx, x, opts, communities)
}

func communities(ctx context.Context, x *store.Tensor, opts Options) (*Fit, error) {
	p, err := newNetworkProblem(ctx, x, opts)
	if err != nil {
		return nil, err
	}
	joint, z, err := p.estimate(ctx)
	if err != nil {
		return nil, err
	}
	if partition.NumberBySize(z.Labels, z.K); slices.Contains(partition.Sizes(z.Labels, z.K), 0) {
		return nil, message.DataErrorf(RankTooHigh, "the edges do not tell %d communities apart; lower {ranks}", z.K)
	}
	if err := p.describe(ctx, joint, &z, nil); err != nil {
		return nil, err
	}
	return p.fit, nil
}

func (p *networkProblem) estimate(ctx context.Context) (sbm.Embedding, sbm.Partition, error) {
	if p.fit.Method == Paper {
		return p.dcmase(ctx)
	}
	return p.byLikelihood(ctx)
}

func (p *networkProblem) dcmase(ctx context.Context) (joint sbm.Embedding, z sbm.Partition, err error) {
	if p.K == 0 {
		if z, err = p.likeliest(ctx); err != nil {
			return joint, z, err
		}
		p.K, p.levels = z.K, nil
	}
	if joint, err = p.network.Embed(ctx, p.Search); err != nil {
		return joint, z, err
	}
	if joint.Values[p.K-1] <= 1e-6*joint.Values[0] {
		p.fit.Diagnostics.Warn(WeakSignal, "", "the layers' embedding has fewer than %d directions, so some divisions may be arbitrary; lower {ranks}", p.K)
	}
	p.Progress("clustering the nodes")
	z, err = joint.Cluster(ctx, p.Seed)
	return joint, z, err
}

func (p *networkProblem) byLikelihood(ctx context.Context) (joint sbm.Embedding, z sbm.Partition, err error) {
	if z, err = p.likeliest(ctx); err != nil {
		return joint, z, err
	}
	if p.network.Signed() {
		p.fit.Diagnostics.Note(NegativeWeights, "", "negative weights are edges of a second kind, with their own affinities and degrees")
	}
	if p.network.Incomplete() {
		p.fit.Diagnostics.Note(MissingCells, "", "missing cells are unknown: they speak for no community, and count in no mean")
	}
	cutOff := p.counts.DoubtCutOff(&z)
	for place, i := range cutOff {
		cutOff[place] = int(p.network.Nodes[i])
	}
	p.fit.Diagnostics.WarnOfNodes(CutOff, "node", p.network.Labels(), cutOff, "no path to the main part of their community, and so little confidence")
	joint, err = p.counts.Embed(ctx, z)
	return joint, z, err
}

// likeliest fits the blockmodel, and chooses the number of communities if that is open.
func (p *networkProblem) likeliest(ctx context.Context) (z sbm.Partition, err error) {
	if p.counts == nil {
		p.counts, err = p.network.Counts(ctx)
	}
	switch {
	case err != nil:
	case p.start != nil:
		z, err = p.counts.FitFrom(ctx, p.Search, *p.start)
	case p.K > 0:
		z, err = p.counts.Fit(ctx, p.Search)
	default:
		z, p.levels, err = p.counts.Choose(ctx, p.Search)
		if p.rankRule = "most marked level"; z.K == 1 {
			p.fit.Diagnostics.Note(RankLikelihood, "", "no division into communities makes the network clearly more likely than its degrees do")
		} else if p.fit.Model == ChangesModel {
			p.fit.Diagnostics.Note(RankLikelihood, "", "over all layers the gain in likelihood slows most markedly at %d communities, and the search through time began from those", z.K)
		} else {
			p.fit.Diagnostics.Note(RankLikelihood, "", "the number of communities is %d, where the gain in likelihood slows most markedly", z.K)
		}
	}
	return z, err
}

// A networkProblem is a network and options, checked and ready for an estimator.
type networkProblem struct {
	sbm.Search
	network  *sbm.Network
	counts   *sbm.Counts     // nil until the likelihood needs them
	start    *sbm.Partition  // nil for the method's own
	levels   []sbm.Partition // nil unless the likelihood chose among them
	rankRule string
	fit      *Fit
}

func newNetworkProblem(ctx context.Context, x *store.Tensor, opts Options) (*networkProblem, error) {
	k, err := checkNetwork(x, opts)
	if err != nil {
		return nil, err
	}
	p := &networkProblem{fit: &Fit{Model: CommunitiesModel, Method: opts.Method, Nodes: x.Nodes, Rescaling: x.Rescaling}}
	// An eigenvalue's error is the square of its vector's.
	p.Search = sbm.Search{K: k, Tolerance: math.Sqrt(opts.Tolerance), MaxSteps: opts.MaxSweeps, Seed: opts.Seed, Progress: opts.Progress, Stages: x.Stages()}
	p.Progress("gathering the layers")
	if p.network, err = sbm.From(ctx, x, opts.Method == Auto); err != nil {
		return nil, err
	}
	if n := len(p.network.Nodes); k > n {
		return nil, message.DataErrorf(RankTooHigh, "%d communities exceed the %d nodes that have an edge; lower {ranks}", k, n)
	}
	switch {
	case p.network.Directed():
		p.fit.Diagnostics.Note(DirectionKept, "", "edges keep their direction, and each node has a degree in and a degree out; {undirected} drops it")
	case p.network.ListedOnce && opts.Method == Auto:
		p.fit.Diagnostics.Note(ListedOnce, "", "the network is undirected, as no pair of nodes appears both ways; {directed} keeps the direction listed")
	}
	if opts.Start != nil {
		return p, p.startAt(opts.Start)
	}
	return p, nil
}

// startAt takes the communities of an earlier fit for the start. Nodes that had none begin in the first.
func (p *networkProblem) startAt(start *Fit) error {
	if p.fit.Method == Paper {
		return message.OptionErrorf("the spectral method has no steps to start; leave out {start}")
	}
	if start.Check() != nil || start.Modes[0].Communities == nil || !slices.Equal(start.Modes[0].Labels, p.network.Labels()) || p.K != 0 && p.K != start.Modes[0].Rank {
		return message.OptionErrorf("{start} is not a fit of these nodes with this number of communities")
	}
	p.K = start.Modes[0].Rank
	if n := len(p.network.Nodes); p.K > n {
		return message.DataErrorf(RankTooHigh, "the %d communities of {start} exceed the %d nodes that have an edge", p.K, n)
	}
	p.start = &sbm.Partition{K: p.K}
	for _, i := range p.network.Nodes {
		p.start.Labels = append(p.start.Labels, max(0, start.Modes[0].Communities[i]))
	}
	return nil
}

// describe fills in the fit, given the communities of the nodes that have edges, and any that they have in single layers.
func (p *networkProblem) describe(ctx context.Context, joint sbm.Embedding, z *sbm.Partition, byLayer map[int][]int) error {
	p.Progress("measuring the communities")
	d, err := p.network.Describe(ctx, z, byLayer)
	if err != nil {
		return err
	}
	fit := p.fit
	fit.Modes = []ModeFit{p.nodeFit(joint, z)}
	fit.Network = &NetworkFit{
		Layers: p.network.Layers(), Adjacency: d.Adjacency.Dense(),
		Degrees: p.network.OnAllNodes(d.Degrees), Out: p.network.OnAllNodes(d.Out), In: p.network.OnAllNodes(d.In),
	}
	modes, cells := p.network.Core(z.K, d.Blocks)
	means := make([]Mean, len(cells))
	for c, cell := range cells {
		means[c] = Mean(cell)
	}
	fit.Core, fit.Network.Means = NetworkCore(modes, means)
	for _, bin := range d.Bins {
		fit.Network.Bins = append(fit.Network.Bins, Bin(bin))
	}
	if p.levels == nil && byLayer == nil {
		p.levels = []sbm.Partition{*z}
	}
	for _, level := range p.levels {
		partition.NumberBySize(level.Labels, level.K)
		fit.Network.Levels = append(fit.Network.Levels, Partition{level.K, sbm.Scattered(p.network, level.Labels, -1)})
	}
	fit.Explained, fit.Sweeps, fit.Converged = d.Explained, z.Steps, z.Converged
	if !z.Converged {
		fit.Diagnostics.Warn(NotConverged, "", "not converged in %d sweeps; raise {max-sweeps}, or lower {ranks}", p.MaxSteps)
	}
	return nil
}

func (p *networkProblem) nodeFit(joint sbm.Embedding, z *sbm.Partition) ModeFit {
	m := ModeFit{
		Name: "node", Labels: p.network.Labels(), Rank: z.K, RankRule: p.rankRule, Loadings: p.network.OnAllNodes(joint.Vectors), Spectrum: joint.Values,
		Communities: sbm.Scattered(p.network, z.Labels, -1), Confidence: sbm.Scattered(p.network, z.Confidence, math.NaN()),
	}
	var alone []int
	for i, community := range m.Communities {
		if community < 0 {
			alone = append(alone, i)
		}
	}
	p.fit.Diagnostics.WarnOfNodes(EmptyNodes, m.Name, m.Labels, alone, "no edge to another node, and so an empty row")
	return m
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

// A NetworkFit is what [Communities] finds besides the communities. In layer l
// the mean weight of edge ij is Degrees[i, l] Degrees[j, l] times the core's
// value for that layer and the two nodes' communities; with direction, Out[i, l] In[j, l] times that.
type NetworkFit struct {
	// Layers labels the layers. Where several modes index them, their labels
	// are joined by "/", the last mode running fastest.
	Layers []string
	// Degrees has a row for each node and a column for each layer: the node's
	// degree over the mean degree of its community. It is NaN without edges.
	Degrees *mat.Dense
	// Out and In are the same for the edges that leave and that arrive; nil without direction.
	Out, In *mat.Dense
	// Levels holds nested partitions from coarse to fine. The fit's own is one of them.
	Levels []Partition
	// Means stands in for the core's Values where those would be too many. It lists those that are not 0, in order.
	Means []Mean
	// Bins cut the nodes of the 200 largest communities into runs, sorted by community and then by falling degree.
	Bins []Bin
	// Adjacency is the mean weight between the nodes of two bins, summed over the layers.
	Adjacency *mat.Dense
}

// A Partition puts each node of a network in one community.
type Partition struct {
	Rank int
	// Communities holds each node's, from 0 by falling size; -1 marks a node without edges.
	Communities []int
}

// A Mean is one value of a core, and its place among all.
type Mean struct {
	Cell  int
	Value float64
}

// A Bin is a run of nodes from one community.
type Bin struct{ Community, Nodes int }

// NetworkCore returns the core with these means, and 0 elsewhere. If its cells are
// over a million and most are 0, it has no Values, and the means are returned to stand in for them.
func NetworkCore(modes []tensor.Mode, means []Mean) (Core, []Mean) {
	const many = 1_000_000
	cells := dims.Volume((&tensor.Tensor{Modes: modes}).Shape())
	if cells > max(many, 2*float64(len(means))) {
		return Core{Modes: modes}, means
	}
	values := make([]float64, int(cells))
	for _, mean := range means {
		values[mean.Cell] = mean.Value
	}
	return Core{Modes: modes, Values: values}, nil
}

// MeanDegrees returns each node's relative degree, averaged over the layers.
func (n *NetworkFit) MeanDegrees() []float64 {
	means := make([]float64, n.Degrees.RawMatrix().Rows)
	for i := range means {
		means[i] = linalg.Sum(n.Degrees.RawRowView(i)) / float64(len(n.Layers))
	}
	return means
}

func (n *NetworkFit) check(nodes *ModeFit) error {
	if n == nil {
		return nil
	}
	size, layers := len(nodes.Labels), len(n.Layers)
	sound := n.Degrees != nil && n.Adjacency != nil && nodes.Communities != nil && (n.Out == nil) == (n.In == nil) &&
		hasShape(n.Degrees, size, layers) && hasShape(n.Out, size, layers) && hasShape(n.In, size, layers) &&
		hasShape(n.Adjacency, len(n.Bins), len(n.Bins)) &&
		!slices.ContainsFunc(n.Levels, func(l Partition) bool { return len(l.Communities) != size || slices.Max(l.Communities) >= l.Rank })
	if !sound {
		return errors.New("the degrees, the levels and the adjacency do not suit the nodes and layers of the fit")
	}
	return nil
}
