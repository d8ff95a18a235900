// Package mpi joins the processes that mpirun or srun has started. Only a build
// with the tag mpi can; it needs cgo and Open MPI.
package mpi

import (
	"os"
	"strconv"

	"github.com/tenmix/tenmix/internal/comm"
)

// A Job is the processes of all the processes that were started together.
type Job interface {
	comm.Communicator
	// Leave waits for the others, and ends this process's part.
	Leave()
	// Abort ends every process, with the given exit status.
	Abort(status int)
}

// launched returns how many processes a launcher says that it has started.
func launched() int {
	// A batch script has SLURM_NTASKS too, but only srun's tasks are in a step.
	for _, name := range []string{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"} {
		if n, err := strconv.Atoi(os.Getenv(name)); err == nil {
			return n
		}
	}
	return 1
}
