package tensorio

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/words"
)

// gather lays the collectors' blocks end to end, in the order of the file.
func (r *reader) gather(ctx context.Context, p *plan, collectors []*collector) (*listing, error) {
	var blocks []block
	for owner, c := range collectors {
		for _, b := range c.blocks {
			b.owner = owner
			blocks = append(blocks, b)
		}
		c.blocks = nil
	}
	slices.SortStableFunc(blocks, func(a, b block) int { return cmp.Compare(a.line, b.line) })
	starts := make([]int, len(blocks)+1)
	for i, b := range blocks {
		starts[i+1] = starts[i] + b.rows
	}
	rows, perRow := starts[len(blocks)], max(1, len(p.values))

	l := r.describe(p, rows)
	nodes, errs := make([][][]int32, len(p.modes)), make([]error, len(p.modes)) // by mode, collector and code
	settle := func(k int) {
		lists := make([][]string, len(collectors))
		for owner, c := range collectors {
			lists[owner] = c.labels[k].Labels
		}
		l.modes[k].Labels, nodes[k], errs[k] = r.settleLabels(ctx, p.modes[k], lists, rows)
	}
	if err := cmp.Or(each(ctx, !r.crowded, len(p.modes), settle), cmp.Or(errs...)); err != nil {
		return nil, err
	}
	l.cells = newCells(p.order(), rows*perRow)
	return l, each(ctx, !r.crowded, len(blocks), func(i int) {
		p.layOut(&blocks[i], nodes, &l.cells, starts[i])
		blocks[i] = block{}
	})
}

// layOut writes the cells of a block that starts at the given row. Nodes holds
// the node for each code, by mode and collector, or nil where codes are nodes.
func (p *plan) layOut(b *block, nodes [][][]int32, cells *store.Cells, first int) {
	perRow := max(1, len(p.values))
	from, to := first*perRow, (first+b.rows)*perRow
	for k, mode := range p.modes {
		index := cells.Index[k][from:to]
		switch codes, nodes := b.codes[k*b.rows:][:b.rows], nodes[k][b.owner]; {
		case len(mode.columns) == 0:
			for row := range codes {
				index[row] = int32(first + row)
			}
		case mode.last > 0 || mode.byEntry || nodes == nil:
			copy(index, codes)
		default:
			translate(index, codes, nodes)
		}
		stretch(index, perRow)
	}
	if p.across != "" {
		for row := range slices.Chunk(cells.Index[len(p.modes)][from:to], perRow) {
			for column := range row {
				row[column] = int32(column)
			}
		}
	}
	for cell := from + copy(cells.Values[from:to], b.values); cell < to; cell++ {
		cells.Values[cell] = 1 // a row that is counted
	}
}

// stretch repeats each of the first len(index)/n entries n times.
func stretch(index []int32, n int) {
	if n == 1 {
		return
	}
	for row := len(index)/n - 1; row >= 0; row-- {
		node := index[row]
		for i := range n {
			index[row*n+i] = node
		}
	}
}

// describe returns a plan's listing, as yet without cells and their labels.
func (r *reader) describe(p *plan, rows int) *listing {
	r.Rows += rows
	l := &listing{columns: p.names, value: count, counted: len(p.values) == 0, leftOut: p.leftOut}
	for _, mode := range p.modes {
		l.modes = append(l.modes, store.Mode{Name: mode.name})
	}
	names := make([]string, len(p.values))
	for i, column := range p.values {
		names[i] = p.names[column]
	}
	if !l.counted {
		l.value = words.List(names)
	}
	if p.across != "" {
		l.modes = append(l.modes, store.Mode{Name: p.across, Labels: names})
	}
	return l
}

// settleLabels reconciles the labels that each collector found for a mode.
func (r *reader) settleLabels(ctx context.Context, mode modePlan, lists [][]string, rows int) (labels []string, nodes [][]int32, err error) {
	if len(mode.columns) == 0 {
		return store.Numbered(mode.name, rows, 1).Labels, make([][]int32, len(lists)), nil
	}
	joined, changed := make(map[string]string), false
	for _, list := range lists {
		for i, text := range list {
			list[i] = norm.NFC.String(text) // an accent is the same however it is stored
			if changed = changed || list[i] != text; len(mode.columns) == 1 {
				continue
			}
			text, list[i] = list[i], strings.ReplaceAll(list[i], joint, "-")
			if other, seen := joined[list[i]]; seen && other != text {
				return nil, nil, message.Errorf("{modes=%s}: different fields join into the same label, %s", mode.name, list[i])
			}
			joined[list[i]] = text
		}
	}
	switch {
	case !r.several:
		labels, nodes = r.unite(ctx, lists...)
	case len(lists) > 1 || changed: // the labels of all files are sorted together
		labels, nodes = union(lists...)
	default:
		labels, nodes = lists[0], [][]int32{nil}
	}
	return labels, nodes, nil
}
