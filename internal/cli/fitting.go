package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/result"
	"github.com/tenmix/tenmix/tensor"
)

// fitting holds the flags that all fits share.
type fitting struct {
	tenmix.Options
	estimate   estimator
	out        string
	json       bool
	noReport   bool
	maps       mapping
	saving     saving
	inspection inspection
}

func (f *fitting) register(flags *pflag.FlagSet) {
	flags.SortFlags = false
	flags.Var((*ranksFlag)(&f.Ranks), "ranks", "communities for each mode, as 3,3,4 or 3,auto,4; one number serves all; auto where left out")
	flags.StringVar((*string)(&f.Method), "method", string(tenmix.Auto), "the best estimator, the published one, or no sweeps: `auto|paper|hosvd`")
	flags.StringVar(&f.out, "out", f.out, "the result's `folder`, if not the input's name plus .tenmix")
	flags.BoolVar(&f.json, "json", false, "print result.json in place of the summary")
	flags.BoolVar(&f.noReport, "no-report", false, "do not write report.html")
	f.inspection.register(flags)
	f.maps.register(flags)
	flags.Uint64Var(&f.Seed, "seed", 0, "seed of the random choices")
	flags.Float64Var(&f.Tolerance, "tol", tenmix.DefaultTolerance, "stop when no subspace moves by more than this")
	flags.IntVar(&f.MaxSweeps, "max-sweeps", tenmix.DefaultMaxSweeps, "stop after this many sweeps")
	f.saving.register(flags)
}

// check refuses a wrong call before any time is spent on it.
func (f *fitting) check(inputs []string) error {
	if f.Tolerance == 0 || f.MaxSweeps == 0 { // to the library, 0 would mean the default
		return usageError{errors.New("--tol and --max-sweeps must be above 0")}
	}
	if err := f.Check(); err != nil {
		return err
	}
	if f.out == "" {
		f.out = defaultFolder(inputs)
	}
	return result.Check(f.out, inputs)
}

// run fits the tensor that open reads from the inputs.
func (f *fitting) run(ctx context.Context, t *terminal, inputs []string, open func() (*tensor.Tensor, error)) (err error) {
	if err := cmp.Or(f.inspection.check(t, f.Method), f.check(inputs)); err != nil {
		return err
	}
	if err := f.maps.read(ctx); err != nil {
		return err
	}
	f.saving.identify(t, inputs)
	began := time.Now()
	x, err := open()
	if err != nil {
		return err
	}
	opened := time.Now()
	f.Progress = func(doing string) { t.progress(doing, 0, 0) }
	defer func() { f.saving.end(err == nil) }()
	fit, err := f.estimate(ctx, f.saving.begin(x, f.out), f.Options)
	seconds := result.Seconds{Read: opened.Sub(began).Seconds(), Fit: time.Since(opened).Seconds()}
	if err == nil {
		err = f.inspection.run(ctx, x, fit, f.Options)
	}
	if err = errors.Join(err, x.Close()); err != nil || !comm.Leads(t.comm) {
		return err
	}

	own := fit.Diagnostics.Spell(message.AsFlag)
	fit.Diagnostics = slices.Concat(t.warnings, own) // with those about the input
	t.warn(own...)

	seconds.Errors = fit.ErrorsTook.Seconds()
	seconds.Fit -= seconds.Errors

	t.progress("writing the result", 0, 0)
	r := &result.Result{Fit: fit, Holdout: f.inspection.validation, Run: result.Run{
		Version: version(), Call: t.call, Inputs: inputs, Reading: t.notes,
		Seed: f.Seed, Tolerance: f.Tolerance, MaxSweeps: f.MaxSweeps, Seconds: seconds,
	}}
	if r.Run.Layout, err = json.Marshal(t.layout); err != nil {
		return err
	}
	more := result.DescriptionFiles(fit, f.inspection.description)
	if f.maps.place(t, r); !f.noReport {
		more = slices.Insert(more, 0, reportFile(r))
	}
	index, err := result.Write(ctx, f.out, r, more...)
	if err != nil {
		return err
	}
	switch {
	case f.json:
		return t.print(string(index))
	case t.quiet:
		return nil
	}
	text := summary(fit, &f.inspection, f.out)
	if !f.noReport {
		text += whereToLook(f.out)
	}
	return t.print(text)
}

// defaultFolder names a result after its first input, in the working folder.
func defaultFolder(inputs []string) string {
	name := filepath.Base(inputs[0])
	if name == "-" {
		name = "stdin"
	}
	// Extensions start with a letter, so the .5 of run-0.5.csv.gz stays.
	for {
		ext := filepath.Ext(name)
		if ext == name || len(ext) < 2 || len(ext) > len(".parquet") || '0' <= ext[1] && ext[1] <= '9' {
			return name + ".tenmix"
		}
		name = strings.TrimSuffix(name, ext)
	}
}
