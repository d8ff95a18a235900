package kmeans

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
)

// blobs draws clusters of the given sizes, each far out along its own axis.
func blobs(distance, offset float64, sizes ...int) (kernel.Matrix, []int) {
	random := rand.New(rand.NewPCG(1, 2))
	var values []float64
	var truth []int
	for c, size := range sizes {
		for range size {
			for range sizes {
				values = append(values, offset+random.NormFloat64())
			}
			values[len(values)-len(sizes)+c] += distance
			truth = append(truth, c)
		}
	}
	return kernel.Over(values, len(truth), len(sizes)), truth
}

func cluster(t testing.TB, points kernel.Matrix, k int) Partition {
	t.Helper()
	p, err := Cluster(t.Context(), points, Problem{K: k})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestPlainClustersAreFound(t *testing.T) {
	for name, c := range map[string]struct {
		distance, offset float64
		sizes            []int
	}{
		"few points":           {20, 0, []int{1, 2, 30, 7}},
		"far from the origin":  {20, 1e10, []int{40, 40, 40}},
		"two far among many":   {1000, 0, []int{20_000, 2, 20_000}},
		"a dozen clusters":     {20, 0, []int{9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9}},
		"all in a single blob": {0, 0, []int{5}},
	} {
		points, truth := blobs(c.distance, c.offset, c.sizes...)
		p := cluster(t, points, len(c.sizes))
		pairs, used, loss := map[[2]int]bool{}, map[int]bool{}, 0.0
		for i, label := range p.Labels {
			pairs[[2]int{label, truth[i]}], used[label] = true, true
			loss += math.Pow(floats.Distance(points.Row(i), p.Centres.Row(label), 2), 2)
		}
		if len(pairs) != len(c.sizes) || len(used) != len(c.sizes) {
			t.Errorf("%s: found and true clusters pair as %v", name, pairs)
		}
		if math.Abs(loss-p.Loss) > 1e-4*loss {
			t.Errorf("%s: the loss is given as %g, and is %g", name, p.Loss, loss)
		}
	}
}

func TestEqualPointsShareACluster(t *testing.T) {
	p := cluster(t, kernel.Over([]float64{1, 1, 1, 5, 5}, 5, 1), 4)
	if l := p.Labels; l[0] != l[1] || l[1] != l[2] || l[3] != l[4] || l[0] == l[3] || p.Loss > 1e-12 {
		t.Errorf("labels %v, loss %g", l, p.Loss)
	}
	if p := cluster(t, kernel.NewMatrix(5000, 2), 2); p.Loss != 0 {
		t.Errorf("zeros have loss %g", p.Loss)
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	points, _ := blobs(2, 0, 5000, 5000, 5000)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	want := cluster(t, points, 3)
	runtime.GOMAXPROCS(5)
	if !reflect.DeepEqual(cluster(t, points, 3), want) {
		t.Error("one thread and five disagree")
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	points, _ := blobs(2, 0, 5, 5)
	if _, err := Cluster(ctx, points, Problem{K: 2}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkMillionPoints(b *testing.B) {
	points, _ := blobs(4, 0, 200_000, 200_000, 200_000, 200_000, 200_000)
	for b.Loop() {
		cluster(b, points, 5)
	}
}
