package result

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/tensor"
)

// longResult has all the files of a mixed fit's mode, with numbers of full length.
func longResult(nodes, rank int) *Result {
	random := rand.New(rand.NewPCG(1, 2))
	matrix := func(columns int) *mat.Dense {
		m := mat.NewDense(nodes, columns, nil)
		m.Apply(func(int, int, float64) float64 { return random.Float64() }, m)
		return m
	}
	labels := tensor.Numbered("", nodes, 0).Labels
	return &Result{Fit: &tenmix.Fit{Model: tenmix.MixedModel, Modes: []tenmix.ModeFit{{
		Name: "node", Labels: labels, Rank: rank, Pure: labels[:rank], Scales: rowByRow(matrix(1)),
		Memberships: matrix(rank), Errors: matrix(rank), Loadings: matrix(rank), Covariances: matrix(rank * (rank + 1) / 2),
	}}}}
}

func BenchmarkFolder(b *testing.B) {
	for _, size := range [][2]int{{100_000, 3}, {1_000_000, 3}, {10_000, 30}} {
		dir, r := filepath.Join(b.TempDir(), "out"), longResult(size[0], size[1])
		write(b, dir, r)
		name := fmt.Sprintf("nodes=%d/rank=%d/", size[0], size[1])
		b.Run(name+"write", func(b *testing.B) {
			for b.Loop() {
				write(b, dir, r)
			}
		})
		b.Run(name+"read", func(b *testing.B) {
			for b.Loop() {
				if _, err := Read(dir); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
