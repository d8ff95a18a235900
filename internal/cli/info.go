package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenmix/tenmix/tensor"
	"github.com/tenmix/tenmix/tensorio"
)

func newInfoCommand(t *terminal) *cobra.Command {
	var (
		input  = reading{noFit: true}
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "info FILE...",
		Short: "Show how the input is read: modes, sizes, missing cells, repeats",
		Example: `  tenmix info flights.csv
  tenmix info subjects/*.csv --matrix --nodes row,column --diagonal missing`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) (err error) {
			x, err := input.read(cmd.Context(), t, paths)
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, x.Close()) }()
			t.progress("counting cells", 0, 0)
			census, err := x.Census(cmd.Context())
			if err != nil {
				return err
			}
			if census.Infinite != nil {
				return fmt.Errorf("%s: the cell at %v is infinite; on a diagonal, give --diagonal missing or --diagonal zero", paths[0], census.Infinite)
			}
			facts := newInfo(x, census, input.about)
			if asJSON {
				return printJSON(t, facts)
			}
			return t.print(facts.String())
		},
	}
	input.register(cmd.Flags())
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON in place of the summary")
	return cmd
}

// info is what the info command prints.
type info struct {
	Modes   []infoMode `json:"modes"`
	Nodes   []string   `json:"nodes,omitempty"`
	Value   string     `json:"value,omitempty"`
	Cells   float64    `json:"cells"`
	Nonzero int        `json:"nonzero"`
	Missing float64    `json:"missing"`
	Merged  int        `json:"merged"`
	Sum     *float64   `json:"sum"` // null if it overflows
}

type infoMode struct {
	Name   string `json:"name"`
	Size   int    `json:"size"`
	labels []string
}

func newInfo(x *tensor.Tensor, census tensor.Census, about *tensorio.Description) info {
	facts := info{Value: about.Value, Cells: 1, Nonzero: census.Nonzero, Missing: census.Missing, Merged: about.Merged}
	if !math.IsInf(census.Sum, 0) {
		facts.Sum = &census.Sum
	}
	for _, mode := range x.Modes {
		facts.Modes = append(facts.Modes, infoMode{mode.Name, len(mode.Labels), mode.Labels})
		facts.Cells *= float64(len(mode.Labels))
	}
	for _, k := range x.Nodes {
		facts.Nodes = append(facts.Nodes, x.Modes[k].Name)
	}
	return facts
}

func (facts info) String() string {
	var rows [][2]string
	for _, mode := range facts.Modes {
		shown := mode.labels
		if n := len(shown); n > 6 {
			shown = slices.Concat(shown[:4], []string{"...", shown[n-1]})
		}
		rows = append(rows, [2]string{mode.Name, fmt.Sprintf("%d: %s", mode.Size, strings.Join(shown, ", "))})
	}
	if facts.Nodes != nil {
		rows = append(rows, [2]string{"nodes", strings.Join(facts.Nodes, " and ")})
	}
	share := func(n float64) string { return fmt.Sprintf("%.0f (%.3g%%)", n, 100*n/facts.Cells) }
	rows = append(rows,
		[2]string{"cells", fmt.Sprintf("%.0f", facts.Cells)},
		[2]string{"non-zero", share(float64(facts.Nonzero))},
		[2]string{"missing", share(facts.Missing)},
		[2]string{"rows merged", fmt.Sprint(facts.Merged)})
	if facts.Sum != nil {
		rows = append(rows, [2]string{"sum", fmt.Sprintf("%.12g", *facts.Sum)})
	}
	var text strings.Builder
	width := len(slices.MaxFunc(rows, func(a, b [2]string) int { return len(a[0]) - len(b[0]) })[0])
	for _, row := range rows {
		fmt.Fprintf(&text, "%-*s  %s\n", width, row[0], row[1])
	}
	return text.String()
}
