package tensorio

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/tenmix/tenmix/internal/label"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/words"
)

// findNodes settles which two modes, if any, are the same things.
func (r *reader) findNodes(l *listing) error {
	switch {
	case len(r.Nodes) > 0:
		a, errA := l.find(r.Nodes[0])
		b, errB := l.find(r.Nodes[1])
		if err := errors.Join(errA, errB); err != nil {
			return message.Errorf("{nodes}: %w", err)
		}
		if a == b {
			return message.Errorf("{nodes} names the mode %q twice", l.modes[a].Name)
		}
		nodes := []int{min(a, b), max(a, b)}
		if len(l.nodes) > 0 && !slices.Equal(nodes, l.nodes) {
			return message.Errorf("{nodes}: the nodes of this format are %s and %s", l.modes[l.nodes[0]].Name, l.modes[l.nodes[1]].Name)
		}
		l.nodes = nodes
	case len(l.nodes) == 0 && (r.Network || r.Direction != ""):
		if l.nodes = l.likelyNodes(); l.nodes == nil {
			return l.askNodes()
		}
		r.note("nodes", "%s and %s are the nodes", l.modes[l.nodes[0]].Name, l.modes[l.nodes[1]].Name)
	}
	// A network's edges run from its first mode to its second.
	if ends := namedEnds(l.names()); r.Network && len(r.Modes) == 0 && len(l.nodes) > 0 && slices.Equal(ends, []int{l.nodes[1], l.nodes[0]}) {
		l.move(ends[0], ends[1])
	}
	return l.pairUp(l.nodes)
}

func (l *listing) askNodes() error {
	return message.Errorf("it is not plain which two modes are the same things; choose among %s with {nodes}", words.List(l.names()))
}

// likelyNodes returns the only two modes that could be the same things, or nil.
func (l *listing) likelyNodes() []int {
	if len(l.modes) == 2 || l.kind == fromMatrix {
		return []int{0, 1}
	}
	if ends := namedEnds(l.names()); ends != nil {
		return []int{min(ends[0], ends[1]), max(ends[0], ends[1])}
	}
	alike := shareLabels
	if l.kind == fromArray {
		alike = func(a, b store.Mode) bool { return len(a.Labels) == len(b.Labels) && b.Name != fileMode }
	}
	if pairs := l.pairs(alike); len(pairs) == 1 {
		return pairs[0]
	}
	return nil
}

// namedEnds returns the places of the names that plainly stand for the source and the target of an edge, or nil.
func namedEnds(names []string) []int {
	for _, pair := range [][]string{endModes, {"from", "to"}} {
		ends := []int{slices.IndexFunc(names, words.Named(pair[0])), slices.IndexFunc(names, words.Named(pair[1]))}
		if slices.Min(ends) >= 0 {
			return ends
		}
	}
	return nil
}

var isWeight = words.Named(weightColumn)

// layerName matches the names of columns whose numbers, beside the ends of edges, are plainly layers.
var layerName = regexp.MustCompile(`(?i)^(layer|slice|snapshot|wave|year)([ _.]?id)?$`)

func (l *listing) pairs(alike func(a, b store.Mode) bool) [][]int {
	var pairs [][]int
	for b := range l.modes {
		for a := range b {
			if alike(l.modes[a], l.modes[b]) {
				pairs = append(pairs, []int{a, b})
			}
		}
	}
	return pairs
}

func (l *listing) isNetwork() bool { return len(l.nodes) > 0 || len(l.pairs(shareLabels)) > 0 }

// shareLabels reports whether most labels of each mode are in the other. Mere
// numbers prove nothing: any two things may be numbered from 1.
func shareLabels(a, b store.Mode) bool {
	small, large := min(len(a.Labels), len(b.Labels)), max(len(a.Labels), len(b.Labels))
	if 2*small <= large {
		return false
	}
	_, stray := label.Numbers(a.Labels)
	return stray >= 0 && 2*countShared(a.Labels, b.Labels) > large
}

func countShared(a, b []string) int {
	all, _ := union(a, b)
	return len(a) + len(b) - len(all)
}

// pairUp makes sure that a label of one of two modes means the same in the
// other. The axes of arrays, and of square matrices whose names differ, are
// matched by position.
func (l *listing) pairUp(modes []int) error {
	if len(modes) == 0 || l.kind == fromTable || l.kind == fromNetwork {
		return nil
	}
	a, b := &l.modes[modes[0]], &l.modes[modes[1]]
	shared := countShared(a.Labels, b.Labels)
	switch {
	case l.unsized:
		l.spanAlike(modes)
	case len(a.Labels) != len(b.Labels) && (l.kind == fromArray || shared == 0):
		return fmt.Errorf("%s has %s and %s has %d, so they cannot be the same things", a.Name, words.Count(len(a.Labels), "label"), b.Name, len(b.Labels))
	case len(a.Labels) != len(b.Labels) || shared == len(a.Labels):
	case counts(a.Labels) && !placeholder.MatchString(b.Labels[0]):
		a.Labels = b.Labels
	default:
		b.Labels = a.Labels
	}
	return nil
}

// spanAlike gives two modes whose labels count up, from 0 or from 1, all the numbers of both.
func (l *listing) spanAlike(modes []int) {
	first, last := 1, 0
	start := func(k int) int { return int(l.modes[k].Labels[0][0] - '0') }
	for _, k := range modes {
		first, last = min(first, start(k)), max(last, start(k)+len(l.modes[k].Labels)-1)
	}
	labels := store.Numbered("", last+1-first, first).Labels
	for _, k := range modes {
		shift(l.cells.Index[k], int32(start(k)-first))
		l.modes[k].Labels = labels
	}
}

// placeholder matches the name of the first column when R or pandas had none for it.
var placeholder = regexp.MustCompile(`^[VX]?[01]$`)
