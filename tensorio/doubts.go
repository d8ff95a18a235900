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
		var seen label.Dictionary
		alike := false
		for _, text := range mode.Labels {
			lower := strings.ToLower(text)
			// A short word in capitals is more likely a code: ALL is an airport and a currency.
			if slices.Contains(margins, lower) && text != "ALL" && text != "SUM" {
				r.warn("%s: if %q is a total of the others, leave it out with --where '%[1]s!=%[2]s'", mode.Name, text)
			}
			if code, added := seen.Code(lower); !added && !alike {
				r.warn("%s: %q and %q differ only in letter case, and are kept apart", mode.Name, mode.Labels[code], text)
				alike = true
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
