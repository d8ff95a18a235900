// Package cli is the tenmix command: flags in, a library call, words out.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/parallel"
)

// Main runs the command line of this process, and exits.
func Main() {
	prepareHeap()
	parallel.CatchFaults()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills at once
	os.Exit(runProcess(ctx, os.Args[1:]))
}

// run runs one command line. It returns the exit status: 0 when done, 1 when
// the data or the machine stopped it, 2 for a wrong call.
func (t *terminal) run(ctx context.Context, args []string) int {
	t.call = append([]string{"tenmix"}, args...)
	root := newRootCommand(t)
	root.SetArgs(args)
	root.SetOut(t.out)
	root.SetErr(t.err)

	// Cobra checks commands, flags and arguments before it gets here.
	parsed := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups(), t.checkProcesses(cmd))
		parsed = err == nil
		if t.threads > 0 { // the process is the command's own, so its collector keeps to the limit too
			runtime.GOMAXPROCS(int(t.threads))
		}
		return err
	}
	stop := t.showProgress()
	cmd, err := root.ExecuteContextC(ctx)
	stop()

	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		t.complain("tenmix: interrupted")
		return 1
	case !parsed || errors.As(err, new(usageError)) || errors.As(err, new(tenmix.OptionError)):
		t.complain(fmt.Sprintf("tenmix: %s\nRun '%s --help' for usage.", withFlags(err), cmd.CommandPath()))
		return 2
	default:
		t.complain("tenmix: " + withFlags(err))
		return 1
	}
}

// withFlags words an error of the library for the command line.
func withFlags(err error) string { return message.Of(err).Spell(message.AsFlag) }

// A usageError is a wrong call, whatever the data hold.
type usageError struct{ err error }

func (e usageError) Error() string { return e.err.Error() }
func (e usageError) Unwrap() error { return e.err }

func newRootCommand(t *terminal) *cobra.Command {
	root := &cobra.Command{
		Use:   "tenmix",
		Short: "Find communities in multiway data",
		Example: `  tenmix demo                 # a first fit, with its report
  tenmix info flights.csv     # how your file is read
  tenmix mixed flights.csv    # its communities`,
		Version:       build(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("{{.Version}}\n")
	root.PersistentFlags().BoolVar(&t.quiet, "quiet", false, "print only errors, warnings and what --json asks for")
	root.PersistentFlags().Uint16Var(&t.threads, "threads", 0, "the `number` of threads (default: all cores)")
	root.AddCommand(
		newDemoCommand(t),
		newMixedCommand(t),
		newCommunitiesCommand(t),
		newChangesCommand(t),
		newBlocksCommand(t),
		newTuckerCommand(t),
		newRanksCommand(t),
		newPredictCommand(t),
		newAssignCommand(t),
		newCompareCommand(t),
		newReportCommand(t),
		newSimulateCommand(t),
		newScoreCommand(t),
		newInfoCommand(t),
		newVersionCommand(t),
	)
	for _, cmd := range root.Commands() {
		expandFiles(cmd)
	}
	complete(root)
	return root
}
