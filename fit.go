package tenmix

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/internal/leading"
	"github.com/tenmix/tenmix/internal/pairing"
	"github.com/tenmix/tenmix/tensor"
)

// Model names what was fitted. Its values are the names of the commands.
type Model string

// The models.
const (
	MixedModel       Model = "mixed"
	BlocksModel      Model = "blocks"
	TuckerModel      Model = "tucker"
	CommunitiesModel Model = "communities"
	ChangesModel     Model = "changes"
)

// OfNetwork reports whether the model groups only the nodes of a network, and keeps every layer.
func (m Model) OfNetwork() bool { return m == CommunitiesModel || m == ChangesModel }

// Method names an estimator.
type Method string

// The estimators. The empty Method is Auto.
const (
	Auto  Method = "auto"  // the best estimator that tenmix has
	Paper Method = "paper" // the published estimator, unchanged
	HOSVD Method = "hosvd" // the singular vectors of each unfolding, with no sweeps
)

// Family names the kind of data that a model takes the cells for.
type Family string

// The families. The empty Family is AutoFamily.
const (
	AutoFamily Family = "auto"     // decide from the values
	Gaussian   Family = "gaussian" // measurements, fitted by least squares or a robust form of that
	Counts     Family = "counts"   // counts, 0/1 data and amounts, with a size for each node
)

// Meaning says what a share is.
type Meaning string

// The meanings of a share.
const (
	// Mixture is the paper's: a node is the average of the communities, weighted by its shares.
	Mixture Meaning = "mixture"
	// ScaledMixture is a Mixture times the node's scale.
	ScaledMixture Meaning = "scaled-mixture"
	// PartOfCounts is the part of a node's counts that a community accounts for.
	PartOfCounts Meaning = "part-of-counts"
)

// A Fit is the result of an estimator.
type Fit struct {
	Model  Model
	Method Method
	Family Family // never AutoFamily; empty for a network
	// Modes has one entry for each mode of the tensor, except that two modes
	// that are the same nodes share one, named "node".
	Modes []ModeFit
	// Nodes holds the two modes of the tensor that share an entry, if any do.
	Nodes []int
	// Core holds the community means, or for TuckerModel the core.
	Core Core
	// Network is set for CommunitiesModel and ChangesModel, and Timeline for the latter alone.
	Network  *NetworkFit
	Timeline *Timeline
	// Rescaling says how the input's values became the cells that were fitted.
	Rescaling tensor.Rescaling
	// Noise is how the fit weighed the cells. It is nil in a result of format 1.
	Noise *Noise
	// Explained is the share of the data's sum of squares that the fit accounts for.
	Explained float64
	Sweeps    int
	Converged bool
	// ErrorsTook is the time that went into the standard errors.
	ErrorsTook time.Duration
	// Diagnostics say what the estimator chose, and why the result may not be what it seems.
	Diagnostics Diagnostics
}

// A ModeFit is what a fit found for one mode. Its matrices have a row for each
// label; the row of a node without data is NaN. Parts that the model lacks are nil.
type ModeFit struct {
	Name   string
	Labels []string
	Rank   int
	// Loadings has orthonormal columns, the strongest first, each with its
	// largest entry positive.
	Loadings *mat.Dense
	// Spectrum holds the singular values that go with the loadings' columns. If
	// the rank was chosen from the data, it runs on to those that were turned down.
	Spectrum []float64
	// NoiseEdge is the largest singular value that noise alone would give; 0 if unknown.
	NoiseEdge float64
	// RankRule names the rule that chose the rank; it is empty if the rank was given.
	RankRule string
	// Gains is the curve that the rule went by, if it looked at held-out cells.
	Gains []float64
	// Pure labels each community's pure node.
	Pure []string
	// Memberships has a column for each community; its rows sum to 1.
	Memberships *mat.Dense
	// Shares says what a membership is.
	Shares Meaning
	// Errors holds the memberships' standard errors.
	Errors *mat.Dense
	// Weights holds each node's weights on the corners as its own cells give them, with none
	// held above 0. It is nil where the corners are the pure nodes' rows of the loadings.
	Weights *mat.Dense
	// Covariances holds, for each node, the covariance of those
	// weights: the entries (1,1), (1,2), (2,2), (1,3), ...
	Covariances *mat.Dense
	// OneScale says that all nodes have one scale, so their rows lie in a simplex.
	// Otherwise they lie in a cone, and shares are relative to Scales.
	OneScale bool
	// Scales holds each node's size: for counts beside the mean node's, and otherwise beside the corners'.
	Scales []float64
	// EventScales holds, for counts, the same in bursts. They go with the core in [Noise].
	EventScales []float64
	// Stability holds, if the fit was resampled, how often each node kept its community.
	Stability []float64
	// Communities holds each node's one community, from 0; -1 marks a node without data.
	Communities []int
	// Confidence holds the probability of each node's community.
	Confidence []float64
}

// Noise is what [Fit.Assign] needs to weigh the cells of new nodes as the fit did its own.
type Noise struct {
	// Width is that of the pseudo-Huber loss, and Slope the mean slope of its score; 0 for least squares.
	Width float64 `json:"width,omitempty"`
	Slope float64 `json:"slope,omitempty"`
	// Spreads holds, for each mode of blocks, the root of the dispersion that its confidence allows for.
	Spreads []float64 `json:"spreads,omitempty"`
	// Unit is the value of one count, and Burst the mean number of them in a burst.
	Unit   float64 `json:"unit,omitempty"`
	Burst  float64 `json:"burst,omitempty"`
	Binary bool    `json:"binary,omitempty"`
	// Core is that of the rates of bursts.
	Core []float64 `json:"core,omitempty"`
}

// A Core is a small tensor with the modes of the data.
type Core struct {
	// Modes are named as in the data, and labelled by community or by loadings column.
	Modes  []tensor.Mode
	Values []float64 // the last mode runs fastest
}

// Mode returns the result for the named mode, or nil if there is none.
func (f *Fit) Mode(name string) *ModeFit {
	for k := 0; f != nil && k < len(f.Modes); k++ {
		if f.Modes[k].Name == name {
			return &f.Modes[k]
		}
	}
	return nil
}

// Leaders returns each community's leading members, the large nodes with large
// shares, and how many nodes have their largest share in each. Both are nil for a mode without communities.
func (m *ModeFit) Leaders(most int) (leaders [][]int, sizes []int) {
	if m.check() != nil || m.Memberships == nil && m.Communities == nil {
		return nil, nil
	}
	lists, sizes := make([]*leading.List, m.Rank), make([]int, m.Rank)
	for j := range lists {
		lists[j] = leading.New(min(max(1, most), len(m.Labels)))
	}
	for i := range m.Labels {
		if j, weight := m.standing(i); j >= 0 && !math.IsNaN(weight) {
			lists[j].Offer(i, weight)
			sizes[j]++
		}
	}
	for _, list := range lists {
		leaders = append(leaders, list.Items()[:min(max(0, most), len(list.Items()))])
	}
	return leaders, sizes
}

// Partition returns each node's community, or that of its largest share; -1 if it has none. It is nil for loadings.
func (m *ModeFit) Partition() []int {
	if m == nil || m.Communities != nil || m.Memberships == nil {
		return cmp.Or(m, new(ModeFit)).Communities
	}
	communities := slices.Repeat([]int{-1}, m.Memberships.RawMatrix().Rows)
	for i := range communities {
		if shares := m.Memberships.RawRowView(i); !math.IsNaN(shares[0]) {
			communities[i] = floats.MaxIdx(shares)
		}
	}
	return communities
}

// CommunityNames returns the labels of the pure nodes, or else numbers from 1.
func (m *ModeFit) CommunityNames() []string {
	if m == nil || m.Pure != nil {
		return cmp.Or(m, new(ModeFit)).Pure
	}
	return tensor.Numbered("", m.Rank, 1).Labels
}

// standing returns the community of a node's largest share, and its weight there.
func (m *ModeFit) standing(node int) (community int, weight float64) {
	if m.Memberships == nil {
		community, weight = m.Communities[node], m.Confidence[node]
	} else {
		shares := m.Memberships.RawRowView(node)
		community = floats.MaxIdx(shares)
		weight = shares[community]
	}
	if m.Scales != nil {
		weight *= m.Scales[node]
	}
	return community, weight
}

// Check fails if the parts of a fit do not go together. That of an estimator always passes.
func (f *Fit) Check() error {
	if f == nil || len(f.Modes) == 0 {
		return errors.New("there is no fit")
	}
	for s := range f.Modes {
		if err := f.Modes[s].check(); err != nil {
			return err
		}
	}
	return cmp.Or(f.checkCore(), f.Network.check(&f.Modes[0]), f.Timeline.check(&f.Modes[0]))
}

func (m *ModeFit) check() error {
	if m == nil {
		return errors.New("there is no such mode")
	}
	n := len(m.Labels)
	sound := 1 <= m.Rank && m.Rank <= n && hasShape(m.Memberships, n, m.Rank) && hasShape(m.Errors, n, m.Rank) && hasShape(m.Weights, n, m.Rank) &&
		hasShape(m.Loadings, n, m.loadingColumns()) && hasShape(m.Covariances, n, pairing.Count(m.Rank)) &&
		(m.Pure == nil || len(m.Pure) == m.Rank) && !slices.ContainsFunc([][]float64{m.Scales, m.EventScales, m.Stability}, func(v []float64) bool { return v != nil && len(v) != n }) &&
		(m.Communities == nil || len(m.Communities) == n && len(m.Confidence) == n && slices.Max(m.Communities) < m.Rank)
	if !sound {
		return fmt.Errorf("the parts of mode %q do not suit its %d labels and its rank of %d", m.Name, n, m.Rank)
	}
	return nil
}

// loadingColumns is the rank, except that a network of many communities keeps only its leading loadings.
func (m *ModeFit) loadingColumns() int {
	if m.Communities != nil && m.Loadings != nil {
		return min(m.Rank, m.Loadings.RawMatrix().Cols)
	}
	return m.Rank
}

// hasShape passes a part that is left out.
func hasShape(m *mat.Dense, rows, cols int) bool {
	return m == nil || m.RawMatrix().Rows == rows && m.RawMatrix().Cols == cols
}

func (f *Fit) checkCore() error {
	if f.Core.Values == nil {
		return nil
	}
	shape := (&tensor.Tensor{Modes: f.Core.Modes}).Shape()
	n := f.Nodes
	sound := dims.Volume(shape) == float64(len(f.Core.Values)) && (len(n) == 0 || len(n) == 2 && 0 <= n[0] && n[0] < n[1] && n[1] < len(shape))
	if sound && !f.Model.OfNetwork() {
		sound = len(shape) == len(f.Modes)+len(n)/2 && slices.EqualFunc(shape, f.byMode(), func(size int, m *ModeFit) bool { return size == m.Rank })
	}
	if !sound {
		return errors.New("the core does not suit the modes of the fit")
	}
	return nil
}
