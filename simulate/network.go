package simulate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/tensor"
)

// Variation says how a part of a network's design changes from layer to layer.
type Variation string

// The variations. The empty Variation is Same.
const (
	Same        Variation = "same"
	Different   Variation = "different"
	Alternating Variation = "alternating"
)

// A NetworkDesign describes a multilayer degree-corrected blockmodel: in layer
// l, nodes i and j are joined with chance theta_il theta_jl B_l[z_i, z_j], or 1
// if that is less. Zero values are the defaults, which like the variations are
// those of Agterberg, Lubberts and Arroyo.
type NetworkDesign struct {
	Nodes       int     // default 150
	Communities int     // of equal size; default 3
	Layers      int     // default 10
	Degree      float64 // each layer's B is scaled to this average degree; default 10

	// Affinities are B: one number within communities, and one between. Same:
	// their ratio is Contrast. Different: both are uniform on (0, 1), drawn for each layer.
	Affinities Variation
	Contrast   float64 // default 2.5, as of 0.10 to 0.04
	// Corrections are theta, before they are scaled to a mean of 1 in each
	// community. Same: Exp(1) + 0.2, drawn once. Different: drawn for each layer.
	// Alternating: 0.15 for half of each community and 0.8 for the rest, swapped every layer.
	Corrections Variation

	Seed uint64
}

func (d *NetworkDesign) settle() error {
	d.Nodes, d.Communities, d.Layers = cmp.Or(d.Nodes, 150), cmp.Or(d.Communities, 3), cmp.Or(d.Layers, 10)
	d.Degree = cmp.Or(d.Degree, 10)
	d.Affinities, d.Corrections = cmp.Or(d.Affinities, Same), cmp.Or(d.Corrections, Same)
	switch {
	case d.Nodes < 2 || d.Nodes > maxHeld:
		return fmt.Errorf("a network needs from 2 to %d nodes, not %d", maxHeld, d.Nodes)
	case d.Layers < 1 || d.Layers > maxHeld:
		return fmt.Errorf("a network needs from 1 to %d layers, not %d", maxHeld, d.Layers)
	case d.Communities < 1 || d.Communities > d.Nodes:
		return fmt.Errorf("%d nodes cannot form %d communities", d.Nodes, d.Communities)
	case d.Communities*d.Communities > maxHeld/d.Layers:
		return fmt.Errorf("%d communities in %d layers have more affinities than the limit of %d", d.Communities, d.Layers, maxHeld)
	case d.Affinities != Same && d.Affinities != Different:
		return fmt.Errorf("affinities are %s or %s, not %q", Same, Different, d.Affinities)
	case !slices.Contains([]Variation{Same, Different, Alternating}, d.Corrections):
		return fmt.Errorf("degree corrections are %s, %s or %s, not %q", Same, Different, Alternating, d.Corrections)
	case d.Affinities == Different && d.Contrast != 0:
		return errors.New("different affinities are drawn for each layer, so they take no contrast")
	}
	if d.Affinities == Same {
		d.Contrast = cmp.Or(d.Contrast, 2.5)
	}
	return cmp.Or(checkRange("the average degree", d.Degree, float64(d.Nodes)), checkRange("the contrast", d.Contrast, huge))
}

// A NetworkModel is the truth behind a simulated network, and the source of
// its edges. They are undirected and of weight 1, and none is a loop.
type NetworkModel struct {
	// Design has its defaults filled in.
	Design NetworkDesign
	// Communities holds each node's community.
	Communities []int

	members [][]int // of each community
}

// Network draws a multilayer network's model.
func Network(d NetworkDesign) (*NetworkModel, error) {
	if err := d.settle(); err != nil {
		return nil, err
	}
	m := &NetworkModel{Design: d, Communities: make([]int, d.Nodes), members: make([][]int, d.Communities)}
	// Shuffled, so that neither ties nor caches favour a method that follows the nodes' order.
	for place, i := range newStream(d.Seed, forMemberships, 0).Perm(d.Nodes) {
		c := place % d.Communities
		m.Communities[i], m.members[c] = c, append(m.members[c], i)
	}
	return m, nil
}

// Affinities returns a layer's B.
func (m *NetworkModel) Affinities(layer int) *mat.SymDense {
	d := &m.Design
	within, between := d.Contrast, 1.0
	if d.Affinities == Different {
		s := newStream(d.Seed, forCore, layer)
		within, between = s.Float64(), s.Float64()
	}
	affinities, total := mat.NewSymDense(d.Communities, nil), 0.0
	for a, these := range m.members {
		for b, those := range m.members {
			v := between
			if a == b {
				v = within
			}
			affinities.SetSym(a, b, v)
			total += v * float64(len(these)*len(those))
		}
	}
	affinities.ScaleSym(d.Degree*float64(d.Nodes)/total, affinities)
	return affinities
}

// Corrections returns a layer's theta.
func (m *NetworkModel) Corrections(layer int) []float64 {
	d := &m.Design
	s := newStream(d.Seed, forDegrees, 0)
	if d.Corrections == Different {
		s.seek(layer)
	}
	theta := make([]float64, d.Nodes)
	for _, members := range m.members {
		own := make([]float64, len(members))
		for place := range own {
			if d.Corrections == Alternating {
				own[place] = [2]float64{0.15, 0.8}[(place+layer)%2]
			} else {
				own[place] = s.ExpFloat64() + 0.2
			}
		}
		scaleToMeanOne(own)
		for place, i := range members {
			theta[i] = own[place]
		}
	}
	return theta
}

// Tensor draws the network with the modes layer, source and target, of which
// the last two are its Nodes. It holds each edge both ways.
func (m *NetworkModel) Tensor(ctx context.Context) (*tensor.Tensor, error) {
	d := &m.Design
	modes := []tensor.Mode{
		tensor.Numbered("layer", d.Layers, 0),
		tensor.Numbered("source", d.Nodes, 0),
		tensor.Numbered("target", d.Nodes, 0),
	}
	bothWays := list{parts: d.Layers, draw: func(layer int, emit func([]int, float64)) {
		m.drawLayer(layer, func(edge []int, weight float64) {
			emit(edge, weight)
			edge[1], edge[2] = edge[2], edge[1]
			emit(edge, weight)
		})
	}}
	x, err := bothWays.tensor(ctx, modes)
	if err != nil {
		return nil, err
	}
	x.Nodes = []int{1, 2}
	return x, nil
}

// WriteCSV streams the network as a table with the columns layer, source,
// target and weight. It lists each edge once, from its lower node.
func (m *NetworkModel) WriteCSV(ctx context.Context, w io.Writer) error {
	d := &m.Design
	longestRow := len(fmt.Sprintf("%d,%d,%[2]d,1\n", d.Layers, d.Nodes))
	edges := list{parts: d.Layers, partBytes: int(min(d.Degree*float64(d.Nodes*longestRow)/2, 1<<30)), draw: m.drawLayer}
	return edges.writeCSV(ctx, w, []string{"layer", "source", "target", "weight"})
}
