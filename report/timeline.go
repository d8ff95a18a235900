package report

import (
	"cmp"
	"slices"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/label"
	"github.com/tenmix/tenmix/internal/parallel"
)

// The limits of a time line's figures.
const (
	mostStages = 8
	mostMovers = 40
)

// A timeline is a network's changes, and what became of its communities. It counts layers by their places in Labels.
type timeline struct {
	Axis    axis     `json:"axis"`
	Labels  []string `json:"labels"`
	Volumes column   `json:"volumes"`
	Changes []change `json:"changes"`
	Stages  []stage  `json:"stages"`
	Movers  []mover  `json:"movers"`
	// Moved counts the movers, shown or not.
	Moved int `json:"-"`
}

type change struct {
	Layer int               `json:"layer"`
	Size  float64           `json:"size"`
	P     float64           `json:"p"`
	Kind  tenmix.ChangeKind `json:"kind"`
}

// A stage is a run of layers, from the first to the last, in which a node counts for the community where it spends most of them.
// Communities that are not featured count as one, after those that are.
type stage struct {
	First int   `json:"first"`
	Last  int   `json:"last"`
	Sizes []int `json:"sizes"`
	// Flows holds how many nodes each community of the stage before gives to each of this one.
	Flows [][]int `json:"flows"`
}

type mover struct {
	Label string `json:"label"`
	Stays []stay `json:"stays"`
}

type stay struct {
	First     int `json:"first"`
	Last      int `json:"last"`
	Community int `json:"community"`
}

func newTimeline(line *tenmix.Timeline, nodes *mode) *timeline {
	t := &timeline{Volumes: line.Volumes, Changes: []change{}, Movers: []mover{}}
	if t.Axis.At, t.Axis.Dates = label.Times(line.Layers); t.Axis.At == nil {
		for l := range line.Layers {
			t.Axis.At = append(t.Axis.At, float64(l+1))
		}
	}
	for _, name := range line.Layers {
		t.Labels = append(t.Labels, display(name))
	}
	for _, c := range line.Changes {
		t.Changes = append(t.Changes, change{c.Layer, c.Size, c.P, c.Kind})
	}
	t.addStages(line, nodes.Featured)
	t.addMovers(line, nodes.From.Labels)
	return t
}

// addStages cuts the layers at the largest changes or, if there are none, evenly.
func (t *timeline) addStages(line *tenmix.Timeline, featured int) {
	layers, bounds := len(line.Layers), []int{0}
	for _, c := range slices.SortedStableFunc(slices.Values(t.Changes), func(a, b change) int { return cmp.Compare(b.Size, a.Size) }) {
		bounds = append(bounds, c.Layer)
	}
	for part, parts := 1, min(layers, mostStages/2); part < parts && len(t.Changes) == 0; part++ {
		from, _ := parallel.Share(layers, parts, part)
		bounds = append(bounds, from)
	}
	bounds = append(bounds[:min(len(bounds), mostStages)], layers)
	slices.Sort(bounds)

	before, stays := slices.Repeat([]int{-1}, len(line.Communities[0])), make([]int, featured+1)
	for b, end := range bounds[1:] {
		s := stage{First: bounds[b], Last: end - 1, Sizes: make([]int, len(stays))}
		for range stays {
			s.Flows = append(s.Flows, make([]int, len(stays)))
		}
		for i, from := range before {
			clear(stays)
			for _, communities := range line.Communities[s.First:end] {
				if c := communities[i]; c >= 0 {
					stays[min(c, featured)]++
				}
			}
			to := slices.Index(stays, slices.Max(stays))
			if before[i] = to; stays[to] == 0 {
				before[i] = -1
			} else if s.Sizes[to]++; from >= 0 {
				s.Flows[from][to]++
			}
		}
		t.Stages = append(t.Stages, s)
	}
}

// addMovers takes an even sample, in the order of their first moves.
func (t *timeline) addMovers(line *tenmix.Timeline, labels []string) {
	var firsts []tenmix.Move
	met := map[int]bool{}
	for _, m := range line.Moves {
		if !met[m.Node] {
			firsts, met[m.Node] = append(firsts, m), true
		}
	}
	slices.SortStableFunc(firsts, func(a, b tenmix.Move) int { return cmp.Or(a.Layer-b.Layer, a.From-b.From, a.To-b.To) })
	for _, m := range pick(firsts, sample(len(firsts), mostMovers, nil)) {
		var stays []stay
		for l, communities := range line.Communities {
			if c := communities[m.Node]; c >= 0 && l > 0 && c == line.Communities[l-1][m.Node] {
				stays[len(stays)-1].Last = l
			} else if c >= 0 {
				stays = append(stays, stay{l, l, c})
			}
		}
		t.Movers = append(t.Movers, mover{display(labels[m.Node]), append([]stay{}, stays...)})
	}
	t.Moved = len(met)
}
