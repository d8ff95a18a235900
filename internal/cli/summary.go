package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/words"
)

// shown is how many nodes a line of the summary names.
const shown = 5

// summary tells a person what a fit found.
func summary(fit *tenmix.Fit, in *inspection, dir string) string {
	var text strings.Builder
	if fit.Network != nil {
		text.WriteString(networkSummary(fit))
	}
	for k := 0; k < len(fit.Modes) && fit.Network == nil; k++ {
		var names []string
		for _, other := range fit.Modes {
			if alike(&fit.Modes[k], &other) {
				names = append(names, plain(other.Name))
			}
		}
		if names[0] == plain(fit.Modes[k].Name) {
			text.WriteString(modeSummary(&fit.Modes[k], words.And(names)) + in.traits(k, &fit.Modes[k]) + "\n")
		}
	}
	for _, note := range fit.Diagnostics.Notes() {
		fmt.Fprintln(&text, words.Sentence(note))
	}
	if fit.Explained > 0 {
		fmt.Fprintf(&text, "The fit explains %.1f%% of the sum of squares. ", 100*fit.Explained)
	}
	switch {
	case !fit.Converged:
		fmt.Fprintf(&text, "Method %s did not converge.\n", fit.Method)
	case fit.Sweeps > 0:
		fmt.Fprintf(&text, "Method %s converged in %s.\n", fit.Method, words.Count(fit.Sweeps, "sweep"))
	default:
		fmt.Fprintf(&text, "Method %s.\n", fit.Method)
	}
	fmt.Fprintf(&text, "%sResults are in %s\n", in.errorsOnHidden(), dir)
	return text.String()
}

// alike reports whether two modes have the same result, as far as a summary shows. Those of symmetric slices do.
func alike(a, b *tenmix.ModeFit) bool {
	near := func(a, b *mat.Dense) bool {
		return a != nil && floats.EqualFunc(a.RawMatrix().Data, b.RawMatrix().Data, func(u, v float64) bool { return !(math.Abs(u-v) > 0.005) })
	}
	return a.Name == b.Name || a.Rank == b.Rank && slices.Equal(a.Labels, b.Labels) && slices.Equal(a.Pure, b.Pure) &&
		slices.Equal(a.Communities, b.Communities) && (a.Communities != nil || near(cmp.Or(a.Memberships, a.Loadings), cmp.Or(b.Memberships, b.Loadings)))
}

func modeSummary(m *tenmix.ModeFit, name string) string {
	found, rows := words.Count(m.Rank, "community"), communityRows
	switch {
	case m.Memberships != nil:
		rows = membershipRows
	case m.Communities == nil:
		found, rows = "rank "+strconv.Itoa(m.Rank), loadingRows
	}
	return fmt.Sprintf("%s: %s, %s\n%s", name, words.Count(len(m.Labels), "node"), found, columns(rows(m)))
}

// columns lines up the cells of an indented table.
func columns(rows [][]string) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintln(table, "  "+strings.Join(row, "\t")) // a Builder takes everything
	}
	_ = table.Flush()
	return text.String()
}

func membershipRows(m *tenmix.ModeFit) [][]string {
	rows := [][]string{{"named after", "nodes", "leading members (their share in it)"}}
	leaders, sizes := m.Leaders(shown + 1)
	for j, pure := range m.Pure {
		var leading []string
		for _, i := range leaders[j] {
			if len(leading) < shown && m.Labels[i] != pure {
				leading = append(leading, fmt.Sprintf("%s (%.2f)", plain(m.Labels[i]), m.Memberships.At(i, j)))
			}
		}
		rows = append(rows, []string{plain(pure), strconv.Itoa(sizes[j]), strings.Join(leading, ", ")})
	}
	return rows
}

func communityRows(m *tenmix.ModeFit) [][]string {
	rows := [][]string{{"community", "nodes", "leading members"}}
	leaders, sizes := m.Leaders(shown)
	for j, members := range leaders {
		var leading []string
		for _, i := range members {
			leading = append(leading, plain(m.Labels[i]))
		}
		rows = append(rows, []string{strconv.Itoa(j + 1), strconv.Itoa(sizes[j]), strings.Join(leading, ", ")})
	}
	return rows
}

func loadingRows(m *tenmix.ModeFit) [][]string {
	rows := [][]string{{"column", "singular value", "highest loading", "lowest loading"}}
	for j, name := range tenmix.LoadingNames(m.Rank) {
		row := []string{name, fmt.Sprintf("%.4g", m.Spectrum[j])}
		for _, sign := range []float64{1, -1} {
			best, most := 0, math.Inf(-1)
			for i := range m.Labels {
				if v := sign * m.Loadings.At(i, j); v > most {
					best, most = i, v
				}
			}
			row = append(row, fmt.Sprintf("%s (%.2g)", plain(m.Labels[best]), sign*most))
		}
		rows = append(rows, row)
	}
	return rows
}

// plain keeps a label short, and keeps control characters from the terminal.
func plain(label string) string {
	const longest = 40
	if runes := []rune(label); len(runes) > longest {
		label = string(runes[:longest-1]) + "…"
	}
	if label == "" || strings.ContainsFunc(label, unicode.IsControl) {
		return strconv.Quote(label)
	}
	return label
}
