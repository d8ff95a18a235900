package mpi

import (
	"cmp"
	"os"
	"strconv"

	"golang.org/x/term"
)

// launched returns how many processes a launcher says that it has started.
func launched() int {
	if n, err := strconv.Atoi(os.Getenv("OMPI_COMM_WORLD_SIZE")); err == nil {
		return n
	}
	if inSlurmShell() {
		return 1
	}
	// A batch script has SLURM_NTASKS too, but only srun's tasks are in a step.
	n, _ := strconv.Atoi(cmp.Or(os.Getenv("PMI_SIZE"), os.Getenv("SLURM_STEP_NUM_TASKS")))
	return max(1, n)
}

// inSlurmShell reports whether this process has only inherited the variables of a step's first task,
// as it does from the shell of srun --pty. A script that srun starts for MPI has a PMI rank and no terminal.
func inSlurmShell() bool {
	if os.Getenv("SLURM_STEP_NUM_TASKS") == "" || cmp.Or(os.Getenv("SLURM_PROCID"), "0") != "0" || os.Getenv("SLURM_TASK_PID") == strconv.Itoa(os.Getpid()) {
		return false
	}
	return os.Getenv("PMIX_RANK")+os.Getenv("PMI_RANK") == "" || term.IsTerminal(int(os.Stdin.Fd())) || term.IsTerminal(int(os.Stderr.Fd()))
}
