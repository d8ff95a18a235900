package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/words"
)

func newChangesCommand(t *terminal) *cobra.Command {
	return newNetworkCommand(t, tenmix.Changes, &cobra.Command{
		Use:   "changes FILE...",
		Short: "Find when a network's structure changed, and which nodes moved",
		Example: `  tenmix changes flights.csv
  tenmix changes flights.csv --nodes origin,dest --ranks 4
  tenmix changes contacts.csv --modes time,a,b --nodes a,b --bin time=day`,
	})
}

// timelineSummary is the part of the summary that tells a network's largest changes, and its other moves.
func timelineSummary(fit *tenmix.Fit) string {
	const listed = 8 // changes
	line := fit.Timeline
	var text strings.Builder
	span := fmt.Sprintf("%s, from %s to %s", words.Count(len(line.Layers), "layer"), plain(line.Layers[0]), plain(line.Layers[len(line.Layers)-1]))
	largest := slices.SortedStableFunc(slices.Values(line.Changes), func(a, b tenmix.Change) int { return cmp.Compare(b.Size, a.Size) })
	switch len(largest) {
	case 0:
		fmt.Fprintf(&text, "No change of structure in %s.\n", span)
	case 1:
		fmt.Fprintf(&text, "1 change of structure in %s:\n", span)
	default:
		fmt.Fprintf(&text, "%d changes of structure in %s, the largest first:\n", len(largest), span)
	}
	others := line.Moves
	for _, c := range largest[:min(listed, len(largest))] {
		fmt.Fprintf(&text, "  %s: %s, size %.2g, p %s\n", plain(line.Layers[c.Layer]), c.Kind, c.Size, pValue(c.P))
		var own []tenmix.Move
		if c.Kind != tenmix.AffinityChange {
			own, others = splitMoves(others, c.Layer)
		}
		for _, detail := range slices.Concat(shiftLines(c.Shifts, fit.Network.In != nil), moveLines(own, fit)) {
			fmt.Fprintf(&text, "    %s\n", detail)
		}
	}
	if len(largest) > listed {
		fmt.Fprintf(&text, "  and %d more, in changes.csv\n", len(largest)-listed)
	}
	if len(others) > 0 {
		fmt.Fprintf(&text, "%s at other times, in moves.csv:\n  %s\n", words.Count(len(others), "move"), strings.Join(moveLines(others, fit), "\n  "))
	} else if line.Moves == nil {
		text.WriteString("No node changed community.\n")
	}
	return text.String() + lifeLines(line, fit.Modes[0].Rank) + "\n"
}

func pValue(p float64) string {
	if p < 1e-6 {
		return "< 1e-6"
	}
	return fmt.Sprintf("= %.1g", p)
}

// splitMoves sets apart the moves within a layer of a change.
func splitMoves(moves []tenmix.Move, layer int) (near, far []tenmix.Move) {
	for _, m := range moves {
		if layer-1 <= m.Layer && m.Layer <= layer+1 {
			near = append(near, m)
		} else {
			far = append(far, m)
		}
	}
	return near, far
}

// shiftLines tells the first few pairs of communities that grew, and those that shrank.
func shiftLines(shifts []tenmix.Shift, directed bool) (lines []string) {
	const told = 3
	for _, verb := range []string{"grew", "shrank"} {
		var pairs []string
		for _, s := range shifts {
			pair := fmt.Sprintf("between %d and %d", s.From+1, s.To+1)
			if s.From == s.To {
				pair = fmt.Sprint("within ", s.From+1)
			} else if directed {
				pair = fmt.Sprintf("from %d to %d", s.From+1, s.To+1)
			}
			if s.Negative {
				pair = "negative edges " + pair
			}
			if s.Ratio > 1 == (verb == "grew") {
				pairs = append(pairs, fmt.Sprintf("%s (%s)", pair, growth(s.Ratio)))
			}
		}
		if pairs != nil {
			lines = append(lines, verb+": "+atMost(pairs, told))
		}
	}
	return lines
}

func growth(ratio float64) string {
	if ratio >= 3 {
		return fmt.Sprintf("%.0f times", ratio)
	}
	return fmt.Sprintf("%+.0f%%", 100*(ratio-1))
}

// moveLines tells the largest flows between communities, each with its surest movers.
func moveLines(moves []tenmix.Move, fit *tenmix.Fit) (lines []string) {
	const told = 6
	var flows [][2]int
	movers := map[[2]int][]string{}
	for _, m := range slices.SortedStableFunc(slices.Values(moves), func(a, b tenmix.Move) int { return cmp.Compare(b.Confidence, a.Confidence) }) {
		flow := [2]int{m.From + 1, m.To + 1}
		if movers[flow] == nil {
			flows = append(flows, flow)
		}
		movers[flow] = append(movers[flow], plain(fit.Modes[0].Labels[m.Node]))
	}
	slices.SortStableFunc(flows, func(a, b [2]int) int { return len(movers[b]) - len(movers[a]) })
	left := len(moves)
	for _, flow := range flows[:min(told, len(flows))] {
		lines, left = append(lines, fmt.Sprintf("moved from %d to %d: %s", flow[0], flow[1], atMost(movers[flow], shown))), left-len(movers[flow])
	}
	if left > 0 {
		lines = append(lines, "and "+words.Count(left, "other move"))
	}
	return lines
}

func atMost(names []string, few int) string {
	if len(names) <= few {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:few], ", ") + " and " + strconv.Itoa(len(names)-few) + " more"
}

// lifeLines tells the communities that have no members at the start, or at the end.
func lifeLines(line *tenmix.Timeline, rank int) (text string) {
	var born, gone []string
	for c := range rank {
		first, last := line.Life(c)
		if first > 0 {
			born = append(born, fmt.Sprintf("%d in %s", c+1, plain(line.Layers[first])))
		}
		if 0 <= last && last < len(line.Layers)-1 {
			gone = append(gone, fmt.Sprintf("%d after %s", c+1, plain(line.Layers[last])))
		}
	}
	if born != nil {
		text += "Communities that appear: " + atMost(born, shown) + ".\n"
	}
	if gone != nil {
		text += "Communities that vanish: " + atMost(gone, shown) + ".\n"
	}
	return text
}
