//go:build !mpi

package mpi

import "fmt"

// Join returns no job. It fails if this is one of several processes, as each
// would do all the work and they would overwrite each other's results.
func Join() (Job, error) {
	if n := launched(); n > 1 {
		return nil, fmt.Errorf("started as one of %d processes, but built without MPI; build with go build -tags mpi, or start one process", n)
	}
	return nil, nil
}
