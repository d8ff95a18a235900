package tensorio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/text/unicode/norm"

	"github.com/tenmix/tenmix/internal/label"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/table"
	"github.com/tenmix/tenmix/tensor"
)

// joint parts the fields of a joined label until they are known to be told apart without it.
const joint = "\x1f"

// A collector is one thread's sink for rows. It numbers labels in its own
// dictionaries, which are reconciled once all rows are in.
type collector struct {
	*plan
	reader *reader
	labels []label.Coder // by mode
	run    block         // being filled
	blocks []block
	joined []byte
	_      [128]byte // keeps the next thread's collector off this one's cache lines
}

// A block is a run of rows: for each, a code for each mode and its values.
type block struct {
	line, rows int
	codes      []int32
	values     []float64
	owner      int // the collector whose codes these are
}

// collect is the one path from a table's rows to a listing.
func (r *reader) collect(ctx context.Context, t table.Table, p *plan) (*listing, error) {
	if p.order() > tensor.MaxOrder {
		return nil, fmt.Errorf("%d modes exceed the limit of %d; choose some with --modes, or give --matrix if the file is a matrix", p.order(), tensor.MaxOrder)
	}
	var collectors []*collector
	err := t.Scan(ctx, p.first, p.uses(), func() table.Sink {
		collectors = append(collectors, r.newCollector(p))
		return collectors[len(collectors)-1]
	})
	if err != nil {
		return nil, err
	}
	return r.gather(ctx, p, collectors)
}

func (r *reader) newCollector(p *plan) *collector {
	return &collector{plan: p, reader: r, labels: make([]label.Coder, len(p.modes))}
}

// Add implements [table.Sink].
func (c *collector) Add(row *table.Row) error {
	if len(row.Fields) != c.width || len(c.filters) > 0 {
		if keep, err := c.keeps(row); !keep {
			return err
		}
	}
	for k := range c.modes {
		mode := &c.modes[k]
		var text string
		switch {
		case mode.last > 0:
			node, err := mode.node(row)
			if err != nil {
				return err
			}
			c.run.codes = append(c.run.codes, node)
			continue
		case len(mode.columns) == 1:
			text = row.Fields[mode.columns[0]]
		default:
			text = c.join(row, mode.columns)
		}
		code, added := c.labels[k].Token(text)
		if added {
			if err := c.checkLabel(row, mode); err != nil {
				return err
			}
		}
		c.run.codes = append(c.run.codes, code)
	}
	for _, column := range c.values {
		v, err := c.value(row, column)
		if err != nil {
			return err
		}
		c.run.values = append(c.run.values, v)
	}
	c.run.line = row.Line
	c.run.rows++
	return nil
}

// join returns a label made of several fields. It lasts until the next call.
func (c *collector) join(row *table.Row, columns []int) string {
	c.joined = c.joined[:0]
	for i, column := range columns {
		if i > 0 {
			c.joined = append(c.joined, joint...)
		}
		c.joined = append(c.joined, row.Fields[column]...)
	}
	return unsafe.String(unsafe.SliceData(c.joined), len(c.joined))
}

func (c *collector) checkLabel(row *table.Row, mode *modePlan) error {
	for _, column := range mode.columns {
		field, name := row.Fields[column], c.names[column]
		err := checkText(field)
		if field == "" {
			err = fmt.Errorf("the label is empty; to leave out such rows, give --where '%s!='", name)
		}
		if err == nil && mode.check != nil {
			err = mode.check(field)
		}
		if err != nil {
			return row.Errorf("column %q: %w", name, err)
		}
	}
	return nil
}

// Flush implements [table.Sink]. It stops a job that is on course to outgrow memory.
func (c *collector) Flush() error {
	run := c.run
	c.run = block{codes: run.codes[:0], values: run.values[:0]}
	if run.rows == 0 {
		return nil
	}
	for k := range c.labels {
		c.labels[k].Settle(run.codes[k:], len(c.labels))
	}
	run.codes, run.values = slices.Clone(run.codes), slices.Clone(run.values)
	c.blocks = append(c.blocks, run)

	cells := float64(c.reader.listed.Add(int64(run.rows * max(1, len(c.values)))))
	if len(c.filters) == 0 {
		cells = c.reader.meter.extrapolate(cells)
	}
	return c.reader.checkRoom(c.order(), cells)
}

// checkRoom fails unless there is room to list cells, and for the copy that sorting them takes.
func (r *reader) checkRoom(order int, cells float64) error {
	what := fmt.Sprintf("listing about %.3g cells", cells)
	if err := r.budget.Check(2*float64(4*order+8)*cells, what); err != nil {
		return err
	}
	if cells > math.MaxInt32 {
		return fmt.Errorf("%s would exceed the limit of %d", what, math.MaxInt32)
	}
	return nil
}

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
	slices.SortFunc(blocks, func(a, b block) int { return cmp.Compare(a.line, b.line) })
	starts := make([]int, len(blocks)+1)
	for i, b := range blocks {
		starts[i+1] = starts[i] + b.rows
	}
	rows, perRow := starts[len(blocks)], max(1, len(p.values))

	l := r.describe(p, rows)
	nodes := make([][][]int32, len(collectors)) // by collector, mode and code
	for k, mode := range p.modes {
		lists := make([][]string, len(collectors))
		for owner, c := range collectors {
			lists[owner] = c.labels[k].Labels
		}
		labels, byOwner, err := r.settleLabels(mode, lists, rows)
		if err != nil {
			return nil, err
		}
		l.modes[k].Labels = labels
		for owner := range nodes {
			nodes[owner] = append(nodes[owner], byOwner[owner])
		}
	}
	l.cells = newCells(p.order(), rows*perRow)
	return l, parallel.For(ctx, len(blocks), func(i int) {
		p.layOut(&blocks[i], nodes[blocks[i].owner], &l.cells, starts[i])
		blocks[i] = block{}
	})
}

// layOut writes the cells of a block that starts at the given row. Nodes holds,
// by mode, the node for each of the block's codes.
func (p *plan) layOut(b *block, nodes [][]int32, cells *tensor.Cells, first int) {
	perRow := max(1, len(p.values))
	from, to := first*perRow, (first+b.rows)*perRow
	for k, mode := range p.modes {
		index := cells.Index[k][from:to]
		for row := range b.rows {
			index[row] = b.codes[row*len(p.modes)+k]
		}
		if len(mode.columns) == 0 {
			for row := range b.rows {
				index[row] = int32(first + row)
			}
		} else if mode.last == 0 {
			renumber(index[:b.rows], nodes[k])
		}
		stretch(index, perRow)
	}
	if p.across != "" {
		for cell := range to - from {
			cells.Index[len(p.modes)][from+cell] = int32(cell % perRow)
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
		l.modes = append(l.modes, tensor.Mode{Name: mode.name})
	}
	names := make([]string, len(p.values))
	for i, column := range p.values {
		names[i] = p.names[column]
	}
	if !l.counted {
		l.value = enumerate(names)
	}
	if p.across != "" {
		l.modes = append(l.modes, tensor.Mode{Name: p.across, Labels: names})
	}
	return l
}

// settleLabels reconciles the labels that each collector found for a mode.
func (r *reader) settleLabels(mode modePlan, lists [][]string, rows int) (labels []string, nodes [][]int32, err error) {
	if len(mode.columns) == 0 {
		return tensor.Numbered(mode.name, rows, 1).Labels, make([][]int32, len(lists)), nil
	}
	joined := make(map[string]string)
	for _, list := range lists {
		for i, text := range list {
			list[i] = norm.NFC.String(text) // an accent is the same however it is stored
			if len(mode.columns) == 1 {
				continue
			}
			text, list[i] = list[i], strings.ReplaceAll(list[i], joint, "-")
			if other, seen := joined[list[i]]; seen && other != text {
				return nil, nil, errors.New("--modes " + mode.name + ": different fields join into the same label, " + list[i])
			}
			joined[list[i]] = text
		}
	}
	labels, nodes = r.unite(lists...)
	return labels, nodes, nil
}
