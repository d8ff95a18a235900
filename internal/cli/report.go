package cli

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tenmix/tenmix/report"
	"github.com/tenmix/tenmix/result"
	"github.com/tenmix/tenmix/tensorio"
)

func newReportCommand(t *terminal) *cobra.Command {
	var maps mapping
	cmd := &cobra.Command{
		Use:     "report DIR",
		Short:   "Draw a result's report again",
		Example: "  tenmix mixed flights.csv --no-report\n  tenmix report flights.tenmix --coords airports.csv",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, dir := cmd.Context(), args[0]
			if err := maps.read(ctx); err != nil {
				return err
			}
			t.progress("reading the result", 0, 0)
			r, err := result.Read(dir)
			if err != nil {
				return err
			}
			files := []result.File{reportFile(r)}
			if maps.path != "" {
				// Here nothing is lost by stopping, and the old places would be.
				if maps.place(t, r); r.Places == nil {
					return fmt.Errorf("%s is left as it was", dir)
				}
				files = append(files, result.PlacesFile(r))
			}
			if err := result.Amend(ctx, dir, files...); err != nil || t.quiet {
				return err
			}
			return t.print(whereToLook(dir))
		},
	}
	maps.register(cmd.Flags())
	return cmd
}

func whereToLook(dir string) string {
	return fmt.Sprintf("For the pictures, open %s\n", filepath.Join(dir, report.Name))
}

// reportFile draws r, and records in it how long that took.
func reportFile(r *result.Result) result.File {
	return result.File{Name: report.Name, Write: func(w io.Writer) error {
		began := time.Now()
		err := report.Write(w, r)
		r.Run.Seconds.Report = time.Since(began).Seconds()
		return err
	}}
}

// mapping holds the places for a report's maps.
type mapping struct {
	path   string
	places map[string]tensorio.Place
}

func (m *mapping) register(flags *pflag.FlagSet) {
	flags.StringVar(&m.path, "coords", "", "a `file` of label, latitude, longitude: adds maps to the report")
}

func (m *mapping) read(ctx context.Context) (err error) {
	if m.path != "" {
		m.places, err = tensorio.ReadPlaces(ctx, m.path, nil)
	}
	return err
}

// offer takes the places that came with the data, unless the user gave others.
func (m *mapping) offer(places map[string]tensorio.Place) {
	if m.path == "" {
		m.places = places
	}
}

// place gives r the places, if they are those of any of its modes, and warns of nodes without one.
func (m *mapping) place(t *terminal, r *result.Result) {
	r.Places = nil
	for _, mode := range report.Placed(r.Fit, m.places) {
		r.Places = m.places
		var lacking []string
		for _, label := range mode.Labels {
			if _, ok := m.places[label]; !ok {
				lacking = append(lacking, label)
			}
		}
		if lacking != nil {
			t.complain(fmt.Sprintf("warning: the map of %s lacks %s without coordinates: %s", plain(mode.Name), count(len(lacking), "node"), firstFew(lacking)))
		}
	}
	if r.Places == nil && m.path != "" {
		first := r.Fit.Modes[0]
		t.complain(fmt.Sprintf("warning: %s has none of the data's labels, and gives no maps; those of %s are %s", m.path, plain(first.Name), firstFew(first.Labels)))
	}
}

func firstFew(labels []string) string {
	var few []string
	for _, label := range labels[:min(shown, len(labels))] {
		few = append(few, plain(label))
	}
	if len(labels) > shown {
		few = append(few, "...")
	}
	return strings.Join(few, ", ")
}
