package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/words"
	"github.com/tenmix/tenmix/tensorio"
)

func newCommunitiesCommand(t *terminal) *cobra.Command {
	cmd := newFitCommand(t, &reading{options: tensorio.Options{Network: true}}, tenmix.Communities, &cobra.Command{
		Use:   "communities FILE...",
		Short: "Find the communities that the layers of a network share",
		Example: `  tenmix communities flights.csv
  tenmix communities flights.csv --nodes origin,dest --ranks 4 --method paper
  tenmix communities contacts.csv --modes time,a,b --nodes a,b --bin time=day`,
	})
	cmd.Flag("ranks").Usage = "the `number` of communities; chosen from the data if left out"
	cmd.Flag("method").Usage = "the best estimator, or DC-MASE as published: `auto|paper`"
	return cmd
}

// networkSummary is the part of the summary that lists a network's communities.
func networkSummary(fit *tenmix.Fit) string {
	m := &fit.Modes[0]
	return fmt.Sprintf("%s: %s, rank %d\n%s\n", plain(m.Name), words.Count(len(m.Labels), "node"), m.Rank, columns(communityRows(m)))
}
