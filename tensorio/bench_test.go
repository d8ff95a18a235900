package tensorio_test

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/tenmix/tenmix/tensorio"
)

var (
	megabytes = flag.Int("megabytes", 10, "the size of the files that BenchmarkRead reads")
	keep      = flag.String("keep", "", "a folder in which BenchmarkRead keeps its files, and looks for them")
)

// largeSample has about n cells with values of six decimals. If it is sparse,
// they are scattered over 10,000 x 10,000 x 100 places, in no order.
func largeSample(n int, dense bool) sample {
	s, stride := sample{shape: [3]int{10_000, 10_000, 100}, n: n}, 6_180_339_887 // shares no factor with the volume
	if dense {
		s, stride = sample{shape: [3]int{n / 2000, 100, 20}, n: n / 2000 * 2000}, 1
	}
	s.cells = func(yield func(cell) bool) {
		random := rand.New(rand.NewPCG(1, 1))
		for c := range s.n {
			at := c * stride % (s.shape[0] * s.shape[1] * s.shape[2])
			i, j, k := at/s.shape[2]/s.shape[1], at/s.shape[2]%s.shape[1], at%s.shape[2]
			if !yield(cell{int32(1 + i), int32(1 + j), int32(1 + k), float64(1+random.IntN(1e7)) / 1e6}) {
				return
			}
		}
	}
	return s
}

type byteCounter int

func (n *byteCounter) Write(p []byte) (int, error) {
	*n += byteCounter(len(p))
	return len(p), nil
}

// largeFile returns a file of about the size that the flag asks for, or as
// large as the format allows.
func largeFile(b *testing.B, f format) string {
	path := filepath.Join(cmp.Or(*keep, b.TempDir()), fmt.Sprintf("%d-%s", *megabytes, f.file))
	if _, err := os.Stat(path); err == nil {
		return path
	}
	n := 100_000
	if filepath.Ext(f.file) == ".parquet" {
		n = 3 << 20 // full row groups, over which the dictionaries are spread
	}
	var size byteCounter
	if err := f.write.to(&size, largeSample(n, f.dense)); err != nil {
		b.Fatal(err)
	}
	if n = *megabytes * 1e6 * n / int(size); filepath.Ext(f.file) == ".xlsx" {
		n = min(n, excelize.TotalRows-1)
	}
	if err := f.save(path, largeSample(n, f.dense)); err != nil {
		b.Fatal(err)
	}
	return path
}

func BenchmarkRead(b *testing.B) {
	for _, f := range formats {
		b.Run(f.file, func(b *testing.B) {
			path := largeFile(b, f)
			info, err := os.Stat(path)
			if err != nil {
				b.Fatal(err)
			}
			b.SetBytes(info.Size())
			b.ReportAllocs()
			for b.Loop() {
				x, err := tensorio.ReadFile(path, f.opts)
				if err != nil {
					b.Fatal(err)
				}
				if err := x.Close(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
