package cli

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/words"
	"github.com/tenmix/tenmix/tensorio"
)

func newCommunitiesCommand(t *terminal) *cobra.Command {
	return newNetworkCommand(t, tenmix.Communities, &cobra.Command{
		Use:   "communities FILE...",
		Short: "Find the communities that the layers of a network share",
		Example: `  tenmix communities flights.csv
  tenmix communities flights.csv --nodes origin,dest --ranks 4 --method paper
  tenmix communities contacts.csv --modes time,a,b --nodes a,b --bin time=day`,
	})
}

func newNetworkCommand(t *terminal, estimate estimator, cmd *cobra.Command) *cobra.Command {
	cmd = newFitCommand(t, &reading{options: tensorio.Options{Network: true}}, estimate, cmd)
	cmd.Flag("ranks").Usage = "the `number` of communities; chosen from the data if left out"
	cmd.Flag("method").Usage = "the best estimator, or DC-MASE as published: `auto|paper`"
	return cmd
}

// networkSummary is the part of the summary that lists a network's communities, and its other levels.
func networkSummary(fit *tenmix.Fit) string {
	const listed = 24 // communities
	m := fit.Modes[0]
	m.Scales = fit.Network.MeanDegrees() // so that hubs lead
	rows := communityRows(&m)
	text := fmt.Sprintf("%s: %s, rank %d\n%s", plain(m.Name), words.Count(len(m.Labels), "node"), m.Rank, columns(rows[:1+min(m.Rank, listed)]))
	if m.Rank > listed {
		text += fmt.Sprintf("  and %d more\n", m.Rank-listed)
	}
	var others []string
	for _, level := range fit.Network.Levels {
		if level.Rank != m.Rank {
			others = append(others, strconv.Itoa(level.Rank))
		}
	}
	if others != nil {
		text += fmt.Sprintf("Other levels, in levels_node.csv, have %s communities.\n", words.And(others))
	}
	if text += "\n"; fit.Timeline != nil {
		text += timelineSummary(fit)
	}
	return text
}
