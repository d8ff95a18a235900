package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/example"
	"github.com/tenmix/tenmix/tensor"
	"github.com/tenmix/tenmix/tensorio"
)

func newDemoCommand(t *terminal) *cobra.Command {
	f := &fitting{estimate: tenmix.Mixed, out: "demo.tenmix"}
	cmd := &cobra.Command{
		Use:     "demo",
		Short:   "Run mixed on US flights of 2001, by origin, destination and hour",
		Example: "  tenmix demo\n  tenmix demo --ranks 4,4,3",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			airports, err := tensorio.ReadPlaces(cmd.Context(), "airports.csv", strings.NewReader(example.Airports))
			if err != nil {
				return err
			}
			f.maps.offer(airports)
			return f.run(cmd.Context(), t, nil, func() (*tensor.Tensor, error) {
				x, about, err := tensorio.ReadFrom(cmd.Context(), "flights.csv.gz", strings.NewReader(example.Flights), tensorio.Options{})
				if err == nil {
					t.layout = about.Layout(tensorio.Options{}, x)
					tellReading(t, "US flights of January to June 2001 (US Bureau of Transportation Statistics)", x, about)
				}
				return x, err
			})
		},
	}
	f.register(cmd.Flags())
	return cmd
}
