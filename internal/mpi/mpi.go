// Package mpi joins the processes that mpirun or srun has started. Only a build
// with the tag mpi can; it needs cgo and Open MPI.
package mpi

import "github.com/tenmix/tenmix/internal/comm"

// A Job is the processes of all the processes that were started together.
type Job interface {
	comm.Communicator
	// Leave waits for the others, and ends this process's part.
	Leave()
	// Abort ends every process, with the given exit status.
	Abort(status int)
}
