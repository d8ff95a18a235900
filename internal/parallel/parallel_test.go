package parallel

import (
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

func TestEveryTaskRunsOnceAndMergesInOrder(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	for n := range 200 {
		var merged []int
		err := Ordered(t.Context(), n%20,
			func(sum *int, i int) {
				inner := make([]int, 3)
				_ = For(t.Context(), len(inner), func(j int) { inner[j] += i })
				*sum = inner[0] + inner[1] + inner[2]
			},
			func(sum *int, _ int) { merged = append(merged, *sum) })
		want := make([]int, n%20)
		for i := range want {
			want[i] = 3 * i
		}
		if err != nil || !slices.Equal(merged, want) {
			t.Fatalf("merged %v, error %v", merged, err)
		}
	}
}

func TestCancellingStartsNoMoreTasks(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	ran := make([]bool, 1e4)
	if err := For(ctx, len(ran), func(i int) { cancel(); ran[i] = true }); !errors.Is(err, context.Canceled) || ran[len(ran)-1] {
		t.Errorf("error %v; the last task ran: %t", err, ran[len(ran)-1])
	}
}

func TestAPanicStopsTheOthersAndReachesTheCaller(t *testing.T) {
	for failing := range 20 {
		err := func() (err error) {
			defer Recover(&err)
			return Ordered(WithThreads(t.Context(), 4), 20, func(_ *int, i int) {
				if i == failing {
					panic(io.EOF)
				}
			}, func(*int, int) {})
		}()
		if !errors.Is(err, io.EOF) {
			t.Errorf("a panic in task %d came back as %v", failing, err)
		}
	}
}

func TestEachCallHasItsOwnThreads(t *testing.T) {
	for _, threads := range []int{1, 3} {
		var workers atomic.Int64
		var all sync.WaitGroup // the first tasks end only once they have all begun
		all.Add(threads)
		_ = With(WithThreads(t.Context(), threads), 100, func(begun *bool, _ int) {
			if !*begun && workers.Add(1) <= int64(threads) {
				all.Done()
				all.Wait()
			}
			*begun = true
		})
		if workers.Load() != int64(threads) {
			t.Errorf("%d threads worked, not %d", workers.Load(), threads)
		}
	}
}
