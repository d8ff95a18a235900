//go:build !mpi

package mpi

import "testing"

func TestSeveralProcessesAreRefused(t *testing.T) {
	for size, refused := range map[string]bool{"1": false, "4": true} {
		t.Setenv("OMPI_COMM_WORLD_SIZE", size)
		if job, err := Join(); job != nil || (err != nil) != refused {
			t.Errorf("as one of %s: job %v, error %v", size, job, err)
		}
	}
}
