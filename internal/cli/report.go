package cli

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenmix/tenmix/report"
	"github.com/tenmix/tenmix/result"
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
	return result.File{Name: report.Name, Write: func(_ context.Context, w io.Writer) error {
		began := time.Now()
		err := report.Write(w, r)
		r.Run.Seconds.Report = time.Since(began).Seconds()
		return err
	}}
}
