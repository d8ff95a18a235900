package tensorio

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/label"
)

// margins are what spreadsheets, R and pandas call the totals that they add to a table.
var margins = []string{"total", "totals", "grand total", "subtotal", "sum", "all", "(all)"}

// warnOfLabels points out totals among the labels, and labels that differ only in letter case.
func (r *reader) warnOfLabels(ctx context.Context, l *listing) {
	for k, mode := range l.modes {
		if l.kind == fromArray || l.twins(k)[0] != k {
			continue
		}
		lowered := make([]string, len(mode.Labels))
		inBlocks(ctx, len(lowered), func(from, to int) {
			for i := from; i < to; i++ {
				lowered[i] = strings.ToLower(mode.Labels[i])
			}
		})
		for i, text := range mode.Labels {
			// A short word in capitals is more likely a code: ALL is an airport and a currency.
			if slices.Contains(margins, lowered[i]) && text != "ALL" && text != "SUM" {
				r.Diagnostics.Warn("total-label", mode.Name, "if %q is a total of the others, leave it out with {where=%s!=%[1]s}", text, mode.Name)
			}
		}
		if slices.Equal(lowered, mode.Labels) {
			continue
		}
		for i, code := range new(label.Dictionary).Codes(lowered) {
			if int(code) < i {
				r.Diagnostics.Warn("letter-case", mode.Name, "%q and %q differ only in letter case, and are kept apart", mode.Labels[code], mode.Labels[i])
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
		fewest, slice := slices.Min(comm.Totals(l.comm, rows)), l.volume()/float64(len(rows))
		if 2*float64(fewest) < slice && 2*(slice-float64(fewest)) > absent {
			return fmt.Sprintf(" (is %s %q mistyped? it has %d of %.0f)", mode.Name, mode.Labels[slices.Index(rows, fewest)], fewest, slice)
		}
	}
	return ""
}
