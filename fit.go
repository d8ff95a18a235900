package tenmix

import (
	"math"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/leading"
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
)

// Method names an estimator.
type Method string

// The estimators. The empty Method is Auto.
const (
	Auto  Method = "auto"  // the best estimator that tenmix has
	Paper Method = "paper" // the published estimator, unchanged
	HOSVD Method = "hosvd" // the singular vectors of each unfolding, with no sweeps
)

// A Fit is the result of an estimator.
type Fit struct {
	Model  Model
	Method Method
	// Modes has one entry for each mode of the tensor, except that two modes
	// that are the same nodes share one, named "node".
	Modes []ModeFit
	// Nodes holds the two modes of the tensor that share an entry, if any do.
	Nodes []int
	// Core holds the community means, or for TuckerModel the core.
	Core Core
	// Network is set for CommunitiesModel alone.
	Network *NetworkFit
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
	// Pure labels each community's pure node.
	Pure []string
	// Memberships has a column for each community; its rows sum to 1.
	Memberships *mat.Dense
	// Errors holds the memberships' standard errors.
	Errors *mat.Dense
	// Covariances holds, for each node, the covariance of its weights on the pure
	// nodes before clipping: the entries (1,1), (1,2), (2,2), (1,3), ...
	Covariances *mat.Dense
	// OneScale says that all nodes have one scale, so their rows lie in a simplex.
	// Otherwise they lie in a cone, and shares are relative to Scales.
	OneScale bool
	// Scales holds each node's size beside that of its pure nodes, which have 1.
	Scales []float64
	// Communities holds each node's one community, from 0; -1 marks a node without data.
	Communities []int
	// Confidence holds the probability of each node's community.
	Confidence []float64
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
