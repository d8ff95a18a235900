package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/mpi"
)

// runProcess runs the command line alone, or as one of the processes of an MPI job.
func runProcess(ctx context.Context, args []string) int {
	t := &terminal{in: os.Stdin, out: os.Stdout, err: os.Stderr}
	if onlyAsksForText(args) {
		return t.run(ctx, args)
	}
	job, err := mpi.Join()
	if err != nil {
		t.complain("tenmix: " + err.Error())
		return 2
	}
	if job == nil {
		return t.run(ctx, args)
	}
	var last lastWords
	if t.comm = job; !comm.Leads(job) {
		t.out, t.err = io.Discard, &last
	}
	status := t.run(ctx, args)
	if status == 0 {
		job.Leave()
		return 0
	}
	// The others may be waiting for this process, so it ends them all. Most errors
	// reach the first process too, which is given time to be the only one to speak.
	if !comm.Leads(job) {
		time.Sleep(2 * time.Second)
		_, _ = os.Stderr.Write(last)
	}
	job.Abort(status)
	return status
}

// onlyAsksForText reports whether a command line asks for help or the like, which any process can give alone.
func onlyAsksForText(args []string) bool {
	return len(args) == 0 || slices.Contains([]string{"help", "version", "completion", cobra.ShellCompRequestCmd, cobra.ShellCompNoDescRequestCmd}, args[0]) ||
		slices.ContainsFunc(args, func(arg string) bool { return arg == "--help" || arg == "-h" || arg == "--version" })
}

// lastWords keeps only what was written last.
type lastWords []byte

func (w *lastWords) Write(words []byte) (int, error) {
	*w = slices.Clone(words)
	return len(words), nil
}

// checkProcesses fails unless the processes, if there are several, can work as one.
func (t *terminal) checkProcesses(cmd *cobra.Command) error {
	if t.comm == nil {
		return nil
	}
	if !slices.Contains([]string{"mixed", "tucker", "blocks", "communities", "changes", "ranks", "info"}, cmd.Name()) {
		return errors.New(cmd.CommandPath() + " runs as one process; start it without mpirun")
	}
	// Each process takes the small steps between passes for itself, and all must round alike.
	builds := comm.Gather(t.comm, build())
	if odd := slices.IndexFunc(builds, func(b string) bool { return b != builds[0] }); odd >= 0 {
		return fmt.Errorf("process 0 is %s, but process %d is %s; ask for machines of one kind", builds[0], odd, builds[odd])
	}
	return nil
}
