package parallel

import (
	"context"
	"errors"
	"runtime"
	"slices"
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
