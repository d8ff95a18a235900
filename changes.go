package tenmix

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/changes"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/sbm"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/words"
	"github.com/tenmix/tenmix/tensor"
)

// The codes that only [Changes] gives. Unordered is that of a [DataError].
const (
	VolumeChange Code = "volume-change"
	EmptyLayers  Code = "empty-layers"
	OddLayers    Code = "odd-layers"
	FewLayers    Code = "few-layers"
	Unordered    Code = "unordered-layers"
)

// Changes finds when the structure of a network changed, and which nodes changed community.
// Its findings are the fit's Timeline.
//
// x is as for [Communities], with one mode besides the nodes, whose labels are dates or numbers.
// The options steer the search for the communities that it starts from.
func Changes(ctx context.Context, x *tensor.Tensor, opts Options) (*Fit, error) {
	return run(ctx, x, opts, followChanges)
}

func followChanges(ctx context.Context, x *store.Tensor, opts Options) (*Fit, error) {
	p, err := newNetworkProblem(ctx, x, opts)
	if err != nil {
		return nil, err
	}
	p.fit.Model = ChangesModel
	calendar, err := p.calendar(x)
	if err != nil {
		return nil, err
	}
	series, err := changes.NewSeries(ctx, p.network, calendar)
	if err != nil {
		return nil, err
	}
	if p.counts, err = series.Pooled(ctx); err != nil {
		return nil, err
	}
	joint, z, err := p.estimate(ctx)
	if err != nil {
		return nil, err
	}
	start := changes.Start{Partition: z, Precision: p.counts.Precision(z)}
	if p.levels != nil {
		start.Finest = &p.levels[len(p.levels)-1]
	}
	h, err := series.Follow(ctx, start, p.Progress)
	if err != nil {
		return nil, err
	}
	p.counts.DoubtCutOff(&h.Home)
	h.Home.Steps, h.Home.Converged, p.levels = start.Steps, start.Converged, nil
	if err := p.describe(ctx, joint.First(h.Home.K), &h.Home, h.ByLayer(calendar)); err != nil {
		return nil, err
	}
	p.fit.Timeline = p.timeline(calendar, h)
	return p.fit, nil
}

// mostTold bounds the layers that the notes name for one reason.
const mostTold = 3

// calendar puts the layers in order, and notes what their volumes show.
func (p *networkProblem) calendar(x *store.Tensor) (changes.Calendar, error) {
	var others []string
	for k, mode := range x.Modes {
		if !slices.Contains(x.Nodes, k) && len(mode.Labels) > 1 {
			others = append(others, mode.Name)
		}
	}
	labels, notes := p.network.Layers(), &p.fit.Diagnostics
	c, ordered := changes.NewCalendar(labels, p.network.Volumes())
	switch {
	case len(x.Modes) > 3:
		return c, message.DataErrorf(Unordered, "the layers need one mode of dates or numbers, and there are %d besides the nodes; leave all but the time out of {modes}", len(x.Modes)-2)
	case others == nil || ordered && len(c.Layers) < 2:
		return c, message.DataErrorf(Unordered, "only one layer has edges, so nothing can change; name a mode of dates or numbers among {modes}")
	case !ordered:
		return c, message.DataErrorf(Unordered, "the layers have no order: the labels of %q are neither all dates nor all numbers (%s); "+
			"label them so or, for dates in another form, give {date-format} and {bin=%s}", others[0], words.List(labels[:min(len(labels), 3)]), others[0]+"=day")
	case len(c.Layers) < changes.FewestLayers:
		notes.Warn(FewLayers, others[0], "with fewer than %d layers, only moves are found, and no change in how the communities connect", changes.FewestLayers)
	}
	if empty := len(labels) - len(c.Layers); empty > 0 {
		notes.Note(EmptyLayers, others[0], "the time line passes over %s without edges", words.Count(empty, "layer"))
	}
	surges := c.Surges()
	for _, s := range surges[:min(mostTold, len(surges))] {
		ratio, _ := strconv.ParseFloat(strconv.FormatFloat(s.Ratio, 'g', 2, 64), 64) // two digits, with no exponent unless it is vast
		notes.Note(VolumeChange, others[0], "from %s the volume is %g times what it was, which by itself is no change of structure", labels[c.Layers[s.At]], ratio)
	}
	return c, nil
}

func (p *networkProblem) timeline(c changes.Calendar, h *changes.History) *Timeline {
	g, labels := p.network, p.network.Layers()
	line := &Timeline{Volumes: c.Volumes, Confidence: mat.NewDense(len(g.Labels()), len(c.Layers), nil)}
	for t, l := range c.Layers {
		confidence := make([]float64, len(g.Nodes))
		for i, label := range h.Labels[t] {
			if confidence[i] = changes.Rounded(h.Confidence[t][i]); label < 0 {
				confidence[i] = math.NaN()
			}
		}
		line.Confidence.SetCol(t, sbm.Scattered(g, confidence, math.NaN()))
		line.Layers, line.Communities = append(line.Layers, labels[l]), append(line.Communities, sbm.Scattered(g, h.Labels[t], -1))
	}
	var odd []string
	for _, t := range h.Odd[:min(len(h.Odd), mostTold)] {
		odd = append(odd, line.Layers[t])
	}
	if odd != nil {
		p.fit.Diagnostics.Note(OddLayers, "", "the structure is unusual in %s, but a single layer is no change", words.And(odd))
	}
	for _, m := range h.Moves {
		m.Node = int(g.Nodes[m.Node])
		line.Moves = append(line.Moves, Move(m))
	}
	for _, c := range h.Changes {
		change := Change{Layer: c.Layer, Size: c.Size, P: c.P, Kind: ChangeKind(c.Kind)}
		for _, s := range c.Shifts {
			change.Shifts = append(change.Shifts, Shift(s))
		}
		line.Changes = append(line.Changes, change)
	}
	return line
}

// A Timeline is what [Changes] finds. A community has one number throughout.
type Timeline struct {
	// Layers labels the layers that have edges, in order. All else counts layers by their places here.
	Layers []string
	// Volumes holds each layer's sum of magnitudes, over the largest layer's.
	Volumes []float64
	// Communities holds, for each layer, each node's community from 0; -1 marks a node that is away.
	Communities [][]int
	// Confidence has a row for each node and a column for each layer: the probability of its community, or NaN.
	Confidence *mat.Dense
	// Changes and Moves are in the order of their layers.
	Changes []Change
	Moves   []Move
}

// A Change is a change point of a network's structure.
type Change struct {
	Layer int // the first after it
	// Size is the share of the edges that it rewired, plus that of the edges' ends whose nodes it moved.
	Size float64
	// P bounds the chance of as strong a sign, anywhere in a series with no change.
	P    float64
	Kind ChangeKind
	// Shifts lists the pairs of communities that clearly grew or shrank, those with most edges at stake first.
	Shifts []Shift
}

// ChangeKind says what changed.
type ChangeKind string

// The kinds.
const (
	AffinityChange   ChangeKind = changes.Affinity   // how the communities connect
	MembershipChange ChangeKind = changes.Membership // who belongs to them
	BothChange       ChangeKind = changes.Both
)

// A Shift is a change in the weight from one community to another, degrees aside.
type Shift struct {
	From, To int
	Negative bool    // it is that of the negative edges
	Ratio    float64 // of after to before
}

// A Move is a node's change of community.
type Move struct {
	Node     int
	Layer    int // the first after it
	From, To int
	// Confidence is about the probability that the node was in the one, and then in the other.
	Confidence float64
}

// CommunitiesByLayer returns, for each of Network.Layers, the nodes' communities there. It is nil unless the fit is a network's.
// The rows are the fit's own, and without a Timeline all the same.
func (f *Fit) CommunitiesByLayer() [][]int {
	if f == nil || f.Network == nil || len(f.Modes) == 0 {
		return nil
	}
	byLayer := slices.Repeat([][]int{f.Modes[0].Communities}, len(f.Network.Layers))
	if t := f.Timeline; t != nil && len(t.Communities) == len(t.Layers) {
		for place, l := range store.Places(f.Network.Layers, t.Layers) {
			if l >= 0 {
				byLayer[l] = t.Communities[place]
			}
		}
	}
	return byLayer
}

// Life returns the first and the last layer in which a community has a member; both are -1 if it never has.
func (t *Timeline) Life(community int) (first, last int) {
	first, last = -1, -1
	for l := 0; t != nil && l < len(t.Communities); l++ {
		if slices.Contains(t.Communities[l], community) {
			if last = l; first < 0 {
				first = l
			}
		}
	}
	return first, last
}

func (t *Timeline) check(nodes *ModeFit) error {
	if t == nil {
		return nil
	}
	size, layers := len(nodes.Labels), len(t.Layers)
	within := func(n int, values ...int) bool { return slices.Min(values) >= 0 && slices.Max(values) < n }
	sound := layers > 0 && len(t.Volumes) == layers && len(t.Communities) == layers && t.Confidence != nil && hasShape(t.Confidence, size, layers)
	for _, communities := range t.Communities {
		sound = sound && len(communities) == size && slices.Max(communities) < nodes.Rank
	}
	for _, m := range t.Moves {
		sound = sound && within(size, m.Node) && within(layers, m.Layer) && within(nodes.Rank, m.From, m.To)
	}
	for c, change := range t.Changes {
		sound = sound && change.Layer > 0 && change.Layer < layers && (c == 0 || change.Layer > t.Changes[c-1].Layer) &&
			!slices.ContainsFunc(change.Shifts, func(s Shift) bool { return !within(nodes.Rank, s.From, s.To) })
	}
	if !sound {
		return errors.New("the time line does not suit the nodes and communities of the fit")
	}
	return nil
}
