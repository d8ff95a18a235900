package report

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/internal/leading"
	"github.com/tenmix/tenmix/tensor"
)

// A core is the community means as heat maps: two modes make the rows and the
// columns, and there is a slice for each combination of the others.
type core struct {
	Rows    side    `json:"rows"`
	Columns side    `json:"columns"`
	Slices  []slice `json:"slices"`
	// Total counts the slices, shown or not.
	Total int `json:"-"`
}

// A side is a mode of the core.
type side struct {
	Name   string  `json:"name"`
	Groups []group `json:"groups"`
	stride int
}

// A slice is a matrix of the core, row by row.
type slice struct {
	Title  string `json:"title"`
	Color  string `json:"color,omitempty"`
	Values column `json:"values"`
}

// A cutter takes slices from a core.
type cutter struct {
	rows, columns side
	others        []side
	values        []float64
	count         int
}

func newCutter(fit *tenmix.Fit, modes []*mode) *cutter {
	core := fit.Core
	if fit.Network != nil {
		core = featuredCore(fit)
	}
	c := &cutter{values: core.Values, count: 1}
	row, col := facingModes(fit)
	for k, stride := range dims.Strides(shapeOf(core)) {
		from := core.Modes[k]
		s := side{display(from.Name), groupsOf(from, modes, k == row || k == col), stride}
		switch k {
		case row:
			c.rows = s
		case col:
			c.columns = s
		default:
			c.others, c.count = append(c.others, s), c.count*len(s.Groups)
		}
	}
	return c
}

// facingModes picks the rows and the columns: two modes that are the same
// things if there are such, as origins and destinations are, or else the first two.
func facingModes(fit *tenmix.Fit) (row, column int) {
	if len(fit.Nodes) == 2 {
		return fit.Nodes[0], fit.Nodes[1]
	}
	for b := range fit.Modes {
		for a := range b {
			if one := &fit.Modes[a]; !numbered(one) && slices.Contains(fit.Modes[b].Labels, one.Labels[len(one.Labels)/2]) {
				return a, b
			}
		}
	}
	return 0, 1
}

// groupsOf returns the communities that label a mode of the core. Facing modes
// without results of their own are the two sides of the mode "node"; any other
// holds layers, which are labelled as in the data.
func groupsOf(from tensor.Mode, modes []*mode, facing bool) []group {
	named := func(name string) int {
		return slices.IndexFunc(modes, func(m *mode) bool { return m.From.Name == name && m.Featured == len(from.Labels) })
	}
	k := named(from.Name)
	if k < 0 && facing {
		k = named(tiedName)
	}
	if k >= 0 {
		return modes[k].Groups[:modes[k].Featured]
	}
	groups := make([]group, len(from.Labels))
	for j, label := range from.Labels {
		groups[j].Name = display(label)
	}
	return groups
}

// slice returns the given one of the slices; the last mode runs fastest.
func (c *cutter) slice(n int) slice {
	var s slice
	var titles []string
	offset := 0
	for _, other := range slices.Backward(c.others) {
		j := n % len(other.Groups)
		n, offset = n/len(other.Groups), offset+j*other.stride
		titles = slices.Insert(titles, 0, other.Name+": "+strings.TrimPrefix(other.Groups[j].Name, numberedName))
		if len(c.others) == 1 {
			s.Color = other.Groups[j].Color
		}
	}
	s.Title = strings.Join(titles, ", ")
	for i := range c.rows.Groups {
		for j := range c.columns.Groups {
			s.Values = append(s.Values, c.values[offset+i*c.rows.stride+j*c.columns.stride])
		}
	}
	return s
}

// room returns how many slices have no more than the given cells between them.
func (c *cutter) room(cells int) int { return max(1, cells/(len(c.values)/c.count)) }

// newCore shows as many slices as there is room for: evenly spaced ones if they
// are in order, and otherwise the strongest.
func newCore(c *cutter, ordered bool) *core {
	const mostOrdered, mostSlices = 12, 48
	var shown []int
	if most := min(c.room(mostPainted), mostSlices); ordered {
		most = min(most, mostOrdered, c.count)
		for i := range most {
			shown = append(shown, i*(c.count-1)/max(1, most-1))
		}
	} else {
		strongest := leading.New(most)
		for n := range c.count {
			strongest.Offer(n, floats.Norm(slices.DeleteFunc(c.slice(n).Values, math.IsNaN), 2))
		}
		shown = slices.Sorted(slices.Values(strongest.Items()))
	}
	heat := &core{Rows: c.rows, Columns: c.columns, Total: c.count}
	for _, n := range shown {
		heat.Slices = append(heat.Slices, c.slice(n))
	}
	return heat
}
