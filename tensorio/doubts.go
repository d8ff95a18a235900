package tensorio

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenmix/tenmix/internal/label"
	"github.com/tenmix/tenmix/internal/team"
)

// margins are what spreadsheets, R and pandas call the totals that they add to a table.
var margins = []string{"total", "totals", "grand total", "subtotal", "sum", "all", "(all)"}

// warnOfLabels points out totals among the labels, and labels that differ only in letter case.
func (r *reader) warnOfLabels(l *listing) {
	for k, mode := range l.modes {
		if l.kind == fromArray || l.twins(k)[0] != k {
			continue
		}
		lowered := make([]string, len(mode.Labels))
		inBlocks(len(lowered), func(from, to int) {
			for i := from; i < to; i++ {
				lowered[i] = strings.ToLower(mode.Labels[i])
			}
		})
		for i, text := range mode.Labels {
			// A short word in capitals is more likely a code: ALL is an airport and a currency.
			if slices.Contains(margins, lowered[i]) && text != "ALL" && text != "SUM" {
				r.warn("%s: if %q is a total of the others, leave it out with --where '%[1]s!=%[2]s'", mode.Name, text)
			}
		}
		if slices.Equal(lowered, mode.Labels) {
			continue
		}
		for i, code := range new(label.Dictionary).Codes(lowered) {
			if int(code) < i {
				r.warn("%s: %q and %q differ only in letter case, and are kept apart", mode.Name, mode.Labels[code], mode.Labels[i])
				break
			}
		}
	}
}

// strayLabel names a label that alone accounts for most of the absent rows, as
// one that was mistyped in a full table does. It returns "" if there is none.
func (l *listing) strayLabel(absent float64) string {
	for k, mode := range l.modes {
		rows := make([]int, len(mode.Labels))
		for _, i := range l.cells.Index[k] {
			rows[i]++
		}
		fewest, slice := slices.Min(team.Totals(l.team, rows)), l.volume()/float64(len(rows))
		if 2*float64(fewest) < slice && 2*(slice-float64(fewest)) > absent {
			return fmt.Sprintf(" (is %s %q mistyped? it has %d of %.0f)", mode.Name, mode.Labels[slices.Index(rows, fewest)], fewest, slice)
		}
	}
	return ""
}
