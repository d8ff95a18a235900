//go:build mpi

package mpi

/*
#cgo pkg-config: ompi-c
#include <mpi.h>

static int join(int *rank, int *size) {
	int threading;
	MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &threading);
	MPI_Comm_rank(MPI_COMM_WORLD, rank);
	MPI_Comm_size(MPI_COMM_WORLD, size);
	return threading >= MPI_THREAD_SERIALIZED;
}

// MPI_Allreduce may round differently in each process, and they would then part
// ways. Its two halves cannot.
static void sum(double *values, int n, int rank) {
	MPI_Reduce(rank == 0 ? MPI_IN_PLACE : values, values, n, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
	MPI_Bcast(values, n, MPI_DOUBLE, 0, MPI_COMM_WORLD);
}

static void lengths(long long *out, long long *in) {
	MPI_Alltoall(out, 1, MPI_LONG_LONG, in, 1, MPI_LONG_LONG, MPI_COMM_WORLD);
}

static void pass(void *out, int sent, int to, void *in, int received, int from) {
	MPI_Sendrecv(out, sent, MPI_BYTE, sent ? to : MPI_PROC_NULL, 0,
		in, received, MPI_BYTE, received ? from : MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void stop(int status) { MPI_Abort(MPI_COMM_WORLD, status); }
*/
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"unsafe"
)

// MPI must end on the thread on which it began. Locking here keeps main on one.
func init() { runtime.LockOSThread() }

// longest is the most items in one message: MPI counts them in an int.
const longest = 1 << 27

// Join returns the job of this process, or nil if it was started alone. Only the
// main goroutine may call it, and the job's Leave.
func Join() (Job, error) {
	if launched() < 2 {
		return nil, nil
	}
	var rank, size C.int
	if C.join(&rank, &size) == 0 {
		return nil, errors.New("this MPI library does not allow threads")
	}
	if int(size) != launched() {
		return nil, fmt.Errorf("%d processes were started, but MPI has joined %d; with srun, give --mpi=pmix", launched(), size)
	}
	return world{int(rank), int(size)}, nil
}

type world struct{ rank, size int }

func (w world) Rank() int      { return w.rank }
func (w world) Size() int      { return w.size }
func (world) Leave()           { C.MPI_Finalize() }
func (world) Abort(status int) { C.stop(C.int(status)) }

func (w world) Sum(values []float64) {
	for part := range slices.Chunk(values, longest) {
		C.sum((*C.double)(&part[0]), C.int(len(part)), C.int(w.rank))
	}
}

// Exchange goes round the ring at every distance in turn. Unlike MPI_Alltoallv,
// that puts no limit on the bytes.
func (w world) Exchange(messages [][]byte) [][]byte {
	sent, received := make([]C.longlong, w.size), make([]C.longlong, w.size)
	for rank, message := range messages {
		sent[rank] = C.longlong(len(message))
	}
	C.lengths(&sent[0], &received[0])
	incoming := make([][]byte, w.size)
	incoming[w.rank] = messages[w.rank]
	for distance := 1; distance < w.size; distance++ {
		to, from := (w.rank+distance)%w.size, (w.rank-distance+w.size)%w.size
		incoming[from] = make([]byte, received[from])
		for out, in := messages[to], incoming[from]; len(out)+len(in) > 0; {
			n, m := min(len(out), longest), min(len(in), longest)
			C.pass(unsafe.Pointer(unsafe.SliceData(out)), C.int(n), C.int(to), unsafe.Pointer(unsafe.SliceData(in)), C.int(m), C.int(from))
			out, in = out[n:], in[m:]
		}
	}
	return incoming
}
