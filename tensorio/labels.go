package tensorio

import (
	"context"

	"github.com/tenmix/tenmix/internal/label"
)

// union returns the distinct labels of some lists, and for each list where its labels went.
func union(lists ...[]string) (labels []string, nodes [][]int32) {
	var all label.Dictionary
	for _, list := range lists {
		nodes = append(nodes, all.Codes(list))
	}
	return all.Labels, nodes
}

// unite is [union], with the labels sorted.
func (o *Options) unite(ctx context.Context, lists ...[]string) (labels []string, nodes [][]int32) {
	labels, nodes = union(lists...)
	labels, places := label.Sort(labels, o.DateFormat)
	for _, codes := range nodes {
		renumber(ctx, codes, places)
	}
	return labels, nodes
}

func renumber(ctx context.Context, index, to []int32) {
	inBlocks(ctx, len(index), func(from, end int) { translate(index[from:], index[from:end], to) })
}

// translate sets dst[cell] to to[src[cell]].
func translate(dst, src, to []int32) {
	dst = dst[:len(src)]
	for cell, i := range src {
		dst[cell] = to[i]
	}
}

// relabel gives modes one sorted list of labels: the union of those in the
// modes, and the extra ones. Nodes with equal labels become one.
func (r *reader) relabel(ctx context.Context, l *listing, modes []int, extra []string) {
	lists := make([][]string, len(modes))
	for i, k := range modes {
		lists[i] = l.modes[k].Labels
	}
	labels, nodes := r.unite(ctx, append(lists, extra)...)
	for i, k := range modes {
		l.modes[k].Labels = labels
		renumber(ctx, l.cells.Index[k], nodes[i])
	}
}

// dropLabels removes labels, and their cells, from modes that share them.
func (l *listing) dropLabels(ctx context.Context, modes []int, dropped []bool) {
	var labels []string
	nodes := make([]int32, len(dropped))
	for i, text := range l.modes[modes[0]].Labels {
		if !dropped[i] {
			nodes[i], labels = int32(len(labels)), append(labels, text)
		}
	}
	for _, k := range modes {
		index := l.cells.Index[k]
		l.keep(ctx, func(cell int) bool { return !dropped[index[cell]] })
		l.modes[k].Labels = labels
		renumber(ctx, l.cells.Index[k], nodes)
	}
}
