package report

import "slices"

// palette starts with the colours of Okabe and Ito, and goes on with those of
// Paul Tol; both sets were made for colour-blind readers. Nobody tells thirty
// colours apart, so the charts also name their communities.
var palette = [...]string{
	"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288", "#882255", "#999933", "#555555",
	"#44bb99", "#ee8866", "#aa4499", "#117733", "#ddcc77", "#77aadd", "#cc3311", "#222255", "#bbcc33", "#ffaabb",
	"#225555", "#ee3377", "#666633", "#99ddff", "#663333", "#aaaa00", "#6699cc", "#994455", "#bbbbbb", "#000000",
}

// unfeatured is the colour of the communities that get none of their own.
const unfeatured = "#9aa3af"

// distinct is how many colours at the palette's start stay apart in small marks.
const distinct = 8

// paint colours the communities. One that is named in two modes, as an airport
// may be among origins and destinations, has one colour; others get colours of
// their own while distinct ones last.
func paint(modes []*mode) {
	known := map[string]int{}
	for _, m := range modes {
		if !m.Grouped() {
			continue
		}
		colors, unknown := slices.Repeat([]int{-1}, m.Featured), 0
		// That two modes both have a node 7 makes these nothing to each other.
		prefix := ""
		if m.Shares != nil && numbered(&m.From) {
			prefix = m.Stem + "/"
		}
		for j, g := range m.Groups[:m.Featured] {
			if color, ok := known[prefix+g.Name]; ok && color < max(distinct, m.Rank) && !slices.Contains(colors, color) {
				colors[j] = color
			} else {
				unknown++
			}
		}
		next := len(known)
		if next+unknown > distinct {
			next = 0
		}
		for j := range colors {
			for ; colors[j] < 0; next++ {
				if !slices.Contains(colors, next) {
					colors[j], known[prefix+m.Groups[j].Name] = next, next
				}
			}
			m.Groups[j].Color = palette[colors[j]%len(palette)]
		}
	}
}
