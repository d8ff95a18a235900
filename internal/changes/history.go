package changes

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/partition"
	"github.com/tenmix/tenmix/internal/sbm"
)

// A History is what became of the communities. Its layers are those of the calendar.
type History struct {
	// Home puts each node in the community of whose life it shares the most. Its communities are numbered by falling size over all layers.
	Home sbm.Partition
	// Labels and Confidence have a row for each layer. A node that is away has the label -1.
	Labels     [][]int
	Confidence [][]float32
	Changes    []Change
	Moves      []Move // by layer
	// Odd lists the layers that are very unlike those on both sides, the oddest first.
	Odd []int
}

// A Change is a change point. Its size is the share of the edges that it rewired, and of the edges' ends whose nodes it moved.
type Change struct {
	Layer   int
	Size, P float64
	Kind    string
	Shifts  []Shift // the largest first
}

// The kinds of change.
const (
	Affinity   = "affinity"
	Membership = "membership"
	Both       = "both"
)

// A Shift is a clear change in the affinity of two communities, by a ratio.
type Shift struct {
	From, To int
	Negative bool
	Ratio    float64
}

// A Move is a node's change of community.
type Move struct {
	Node, Layer, From, To int
	Confidence            float64
}

func newHistory(m *tracker, b *tables, cuts []point, lasting float64) *History {
	h := &History{Labels: m.labels, Confidence: m.confidence}
	for i := range m.Nodes {
		h.markAbsences(m, i, lasting)
	}
	names := h.number(m.k)
	for i := range m.Nodes {
		h.listMoves(i)
	}
	slices.SortStableFunc(h.Moves, func(a, b Move) int { return a.Layer - b.Layer })
	h.findHomes()

	for _, cut := range cuts {
		change := Change{Layer: cut.at, P: cut.p, Kind: Affinity}
		change.Size, change.Shifts = b.newStretch(cut.window).shifts(cut.at, names)
		h.Changes = append(h.Changes, change)
	}
	for _, w := range m.waves {
		h.addWave(w, m)
	}
	slices.SortFunc(h.Changes, func(a, b Change) int { return a.Layer - b.Layer })
	const veryOdd = 10
	for t, oddity := range b.oddities {
		if oddity > veryOdd && !slices.ContainsFunc(h.Changes, func(c Change) bool { return c.Layer == t }) {
			h.Odd = append(h.Odd, t)
		}
	}
	slices.SortStableFunc(h.Odd, func(s, t int) int { return cmp.Compare(b.oddities[t], b.oddities[s]) })
	return h
}

// markAbsences takes a node to be away in any run of layers without an edge that is too long to be chance.
// The longer edges last, the more seldom new ones come.
func (h *History) markAbsences(m *tracker, i int, lasting float64) {
	const unlikely = 1e-4 // as a series has thousands of runs
	var active []int
	for t := m.lives[i].from; t < m.lives[i].to; t++ {
		if m.active(t, i) {
			active = append(active, t)
		}
	}
	// A gap counts for no more than a few typical ones, or a long absence would pass for the node's habit.
	gaps := []float64{1}
	for a := 1; a < len(active); a++ {
		gaps = append(gaps, float64(active[a]-active[a-1]))
	}
	longest, layers := 4*median(gaps), 0.0
	for _, gap := range gaps {
		layers += min(gap, longest)
	}
	silent, last := 1-float64(len(active))/(layers+1), -1
	for _, t := range append(active, m.Len()) {
		if math.Pow(silent, 1+(1-lasting)*float64(t-last-2)) < unlikely {
			for _, labels := range h.Labels[last+1 : t] {
				labels[i] = -1
			}
		}
		last = t
	}
}

// number renames the communities by falling size over all layers, and returns each one's new name. Those with no member get -1.
func (h *History) number(k int) (names []int) {
	sizes, order := make([]int, k), partition.Identity(k)
	for _, labels := range h.Labels {
		for _, label := range labels {
			if label >= 0 {
				sizes[label]++
			}
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return sizes[b] - sizes[a] })
	names = slices.Repeat([]int{-1}, k)
	for _, c := range order {
		if sizes[c] > 0 {
			names[c], h.Home.K = h.Home.K, h.Home.K+1
		}
	}
	for _, labels := range h.Labels {
		for i, label := range labels {
			if label >= 0 {
				labels[i] = names[label]
			}
		}
	}
	return names
}

// listMoves gives a move the product of the greatest probabilities of the stays before and after it.
func (h *History) listMoves(i int) {
	type stay struct {
		from, label int
		confidence  float32
	}
	var stays []stay
	for t, labels := range h.Labels {
		if labels[i] < 0 {
			continue
		} else if stays == nil || stays[len(stays)-1].label != labels[i] {
			stays = append(stays, stay{from: t, label: labels[i]})
		}
		last := &stays[len(stays)-1]
		last.confidence = max(last.confidence, h.Confidence[t][i])
	}
	for s := 1; s < len(stays); s++ {
		before, after := stays[s-1], stays[s]
		h.Moves = append(h.Moves, Move{i, after.from, before.label, after.label, Rounded(before.confidence * after.confidence)})
	}
}

// findHomes gives each node the mean probability of its home, over the layers that it spends there.
func (h *History) findHomes() {
	lives := make([]float64, h.Home.K)
	for _, labels := range h.Labels {
		for c, size := range partition.Sizes(labels, h.Home.K) {
			lives[c] += float64(min(size, 1))
		}
	}
	stays, confidence := make([]float64, h.Home.K), make([]float64, h.Home.K)
	for i := range h.Labels[0] {
		clear(stays)
		clear(confidence)
		for t, labels := range h.Labels {
			if c := labels[i]; c >= 0 {
				stays[c], confidence[c] = stays[c]+1, confidence[c]+float64(h.Confidence[t][i])
			}
		}
		home := 0
		for c := range stays {
			if stays[c]/lives[c] >= stays[home]/lives[home] { // a tie goes to the smaller
				home = c
			}
		}
		h.Home.Labels, h.Home.Confidence = append(h.Home.Labels, home), append(h.Home.Confidence, min(1, confidence[home]/stays[home]))
	}
}

// addWave makes a change of a wave, or adds it to one within a layer of it. A wave in which no node surely moved is dropped.
func (h *History) addWave(w point, m *tracker) {
	moved, all := 0.0, 0.0
	degree := func(i int) (sum float64) {
		for view := range m.Signs * m.Ends {
			others, _ := m.Row(w.at, view/m.Ends, view%m.Ends, i)
			sum += float64(len(others))
		}
		return sum + 1
	}
	for i, label := range h.Labels[w.at] {
		if label >= 0 {
			all += degree(i)
		}
	}
	for _, move := range h.Moves {
		if move.Layer == w.at {
			moved += degree(move.Node)
		}
	}
	if moved == 0 {
		return
	}
	c := slices.IndexFunc(h.Changes, func(c Change) bool { return max(c.Layer-w.at, w.at-c.Layer) <= 1 })
	if c < 0 {
		c, h.Changes = len(h.Changes), append(h.Changes, Change{Layer: w.at, P: 1, Kind: Membership})
	}
	change := &h.Changes[c]
	if w.p < change.P {
		change.Layer, change.P = w.at, w.p
	}
	if change.Size = min(1, change.Size+moved/all); change.Kind == Affinity {
		change.Kind = Both
	}
}

// shifts returns the share of the edges that went from some blocks to others at a layer, beyond a standard error, and the blocks that clearly changed.
func (s *stretch) shifts(at int, names []int) (size float64, shifts []Shift) {
	k, volume, stakes := s.k, floats.Dot(s.due[len(s.due)-1], s.dispersions), map[Shift]float64{}
	inflation := s.inflation(at-s.from, s.to-at)
	for cell := range s.dispersions {
		before, after := s.side(cell, s.from, at), s.side(cell, at, s.to)
		rise, variance, _ := difference(before, after, 1, 0)
		if !s.directed && cell/k%k != cell%k {
			variance /= 2 // its edges are in its mirror image too
		}
		shift := Shift{From: names[cell/k%k], To: names[cell%k], Negative: cell >= k*k}
		stake := max(0, math.Abs(rise)-math.Sqrt(inflation*variance)) * (before.due + after.due) * s.dispersions[cell] / volume
		size += stake / 2
		if rise*rise > plain*plain*variance && min(shift.From, shift.To) >= 0 && (s.directed || shift.From <= shift.To) {
			// Half an edge keeps the ratio of a new block finite.
			shift.Ratio = (after.seen + 0.5) / (after.due + 0.5) / ((before.seen + 0.5) / (before.due + 0.5))
			shifts, stakes[shift] = append(shifts, shift), stake
		}
	}
	slices.SortStableFunc(shifts, func(a, b Shift) int { return cmp.Compare(stakes[b], stakes[a]) })
	return min(size, 1), shifts
}

// Rounded returns a probability without the digits that single precision does not have.
func Rounded(p float32) float64 { return min(1, math.Round(float64(p)*1e6)/1e6) }

// ByLayer returns the labels of each of the network's layers that has edges. A node that is away is at home.
func (h *History) ByLayer(c Calendar) map[int][]int {
	byLayer := map[int][]int{}
	for t, l := range c.Layers {
		byLayer[l] = slices.Clone(h.Labels[t])
		for i, label := range h.Labels[t] {
			if label < 0 {
				byLayer[l][i] = h.Home.Labels[i]
			}
		}
	}
	return byLayer
}
