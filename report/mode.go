package report

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/leading"
)

// mostLeaders is how many members a community's card names.
const mostLeaders = 8

// tiedName is that of the one result for two modes that are the same nodes.
const tiedName = "node"

// numberedName starts the name of a community that has no pure node.
const numberedName = "Community "

// A mode is one section of the page. Its columns have an entry for each node
// that is listed, which in a long mode is a sample.
type mode struct {
	From  tenmix.ModeFit `json:"-"`
	Index int            `json:"-"`
	Stem  string         `json:"-"`
	// Networked says that the mode holds a network's nodes, whose sizes are degrees.
	Networked bool  `json:"-"`
	nodes     []int // the listed ones, as rows of From

	Name   string   `json:"name"`
	Rank   int      `json:"rank"`
	Groups []group  `json:"groups"`
	Labels []string `json:"labels"`
	// Featured counts the first groups, which are shown one by one.
	Featured int `json:"featured"`
	// Nested holds a network's levels.
	Nested []tenmix.Partition `json:"-"`
	// Drawn holds the nodes of the charts, if the table has more than they do.
	Drawn []int `json:"drawn,omitempty"`

	Shares      rows   `json:"shares,omitempty"`
	Errors      rows   `json:"errors,omitempty"`
	Communities []int  `json:"communities,omitempty"`
	Confidence  column `json:"confidence,omitempty"`
	Loadings    rows   `json:"loadings,omitempty"`
	Sizes       column `json:"sizes,omitempty"`
	SizeName    string `json:"sizeName,omitempty"`

	Spectrum  column  `json:"spectrum,omitempty"`
	NoiseEdge float64 `json:"noiseEdge"`

	// Banded says that the courses along the axis show their standard errors.
	Banded bool `json:"banded"`
	// Levels holds how large the data are at each point of the axis, where that varies.
	Levels column   `json:"levels,omitempty"`
	Axis   *axis    `json:"axis,omitempty"`
	Places []*point `json:"places,omitempty"`
	Map    *atlas   `json:"map,omitempty"`
	// Unplaced counts the listed nodes that the map lacks.
	Unplaced int `json:"-"`
}

// A group is a community, or a column of loadings.
type group struct {
	Name  string `json:"name"`
	Color string `json:"color,omitempty"`
	Size  int    `json:"-"`
	// Leaders are listed nodes, a pure node first. Those of a column of loadings are its extremes.
	Leaders []int `json:"leaders"`
}

func newMode(from tenmix.ModeFit, network *tenmix.NetworkFit) *mode {
	m := &mode{Name: display(from.Name), Rank: from.Rank, Featured: from.Rank, Spectrum: from.Spectrum, NoiseEdge: from.NoiseEdge, SizeName: "scale"}
	if network != nil {
		from.Scales, m.SizeName, m.Networked = network.MeanDegrees(), "degree", true
		m.Featured, m.Nested = min(m.Rank, mostFeatured), network.Levels
	} else if from.OneScale {
		from.Scales = nil
	}
	m.From, m.Groups = from, newGroups(&from)
	for j := m.Featured; j < m.Rank; j++ {
		m.Groups[j].Leaders, m.Groups[j].Color = []int{}, unfeatured
	}
	m.choose()

	for _, i := range m.nodes {
		m.Labels = append(m.Labels, display(from.Labels[i]))
	}
	m.Shares, m.Errors, m.Sizes = pickRows(from.Memberships, m.nodes), pickRows(from.Errors, m.nodes), pick(from.Scales, m.nodes)
	if m.Shares == nil {
		m.Communities, m.Confidence = pick(from.Communities, m.nodes), pick(from.Confidence, m.nodes)
		m.Loadings = pickRows(from.Loadings, m.nodes)
	}
	if m.Axis = m.newAxis(); m.Axis != nil && m.Shares != nil {
		if m.Banded = m.narrowErrors(); m.Sizes != nil {
			m.Levels = m.newLevels()
		}
	}
	return m
}

// choose samples the nodes to list and to draw, keeping the leaders, and
// renumbers these as listed nodes.
func (m *mode) choose() {
	leaders := func() (all []int) {
		for _, g := range m.Groups {
			all = append(all, g.Leaders...)
		}
		return all
	}
	m.nodes = sample(len(m.From.Labels), listable(m.From.Labels, m.Featured), leaders())
	for _, g := range m.Groups {
		for place, i := range g.Leaders {
			g.Leaders[place], _ = slices.BinarySearch(m.nodes, i)
		}
	}
	if len(m.nodes) > mostDrawn {
		m.Drawn = sample(len(m.nodes), mostDrawn, leaders())
	}
}

func newGroups(from *tenmix.ModeFit) []group {
	groups := make([]group, from.Rank)
	if from.Memberships == nil && from.Communities == nil {
		for j, name := range tenmix.LoadingNames(from.Rank) {
			groups[j] = group{Name: name, Leaders: extremes(from.Loadings, j)}
		}
		return groups
	}
	leaders, sizes := from.Leaders(mostLeaders)
	for j := range groups {
		groups[j] = group{Name: numberedName + strconv.Itoa(j+1), Size: sizes[j], Leaders: append([]int{}, leaders[j]...)}
		if j < len(from.Pure) {
			groups[j].Name = display(from.Pure[j])
			groups[j].lead(slices.Index(from.Labels, from.Pure[j]))
		}
	}
	return groups
}

// lead puts a node, if there is one, before the other leaders.
func (g *group) lead(node int) {
	if node >= 0 {
		g.Leaders = append([]int{node}, slices.DeleteFunc(g.Leaders, func(i int) bool { return i == node })...)
		g.Leaders = g.Leaders[:min(len(g.Leaders), mostLeaders)]
	}
}

// extremes returns the rows that are furthest from 0 in a column, the furthest first.
func extremes(loadings *mat.Dense, j int) []int {
	n, _ := loadings.Dims()
	top := leading.New(mostLeaders)
	for i := range n {
		top.Offer(i, math.Abs(loadings.RawRowView(i)[j]))
	}
	return top.Items()
}

// A member is a line of a group's card.
type member struct{ Label, Value string }

// Members returns the leaders of a group, each with its share, degree, confidence or loading.
func (m *mode) Members(j int) []member {
	var members []member
	for _, i := range m.Groups[j].Leaders {
		var value string
		switch {
		case m.Shares != nil:
			value = strconv.FormatFloat(m.Shares[i][j], 'f', 2, 64)
		case m.Communities == nil:
			value = strconv.FormatFloat(m.Loadings[i][j], 'f', 3, 64)
		case m.Sizes != nil:
			value = strconv.FormatFloat(m.Sizes[i], 'f', 2, 64)
		default:
			value = strconv.FormatFloat(m.Confidence[i], 'f', 2, 64)
		}
		members = append(members, member{m.Labels[i], value})
	}
	return members
}

// Grouped reports whether the mode has communities, and not only loadings.
func (m *mode) Grouped() bool { return m.Shares != nil || m.Communities != nil }

// Noun stands for the mode in a title.
func (m *mode) Noun() string {
	if m.Name == tiedName {
		return "the nodes"
	}
	return m.Name
}

// Size counts all the mode's nodes, listed or not.
func (m *mode) Size() int { return len(m.From.Labels) }

// Charted counts the nodes of the charts.
func (m *mode) Charted() int {
	if m.Drawn != nil {
		return len(m.Drawn)
	}
	return len(m.nodes)
}

// Embedded reports whether the nodes can be drawn in a plane of their loadings.
func (m *mode) Embedded() bool { return m.Loadings != nil && len(m.Loadings[0]) > 1 }
