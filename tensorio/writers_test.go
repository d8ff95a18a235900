package tensorio_test

import (
	"archive/zip"
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"math/rand/v2"
	"os"
	"strconv"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
)

// A cell has indices from 1.
type cell struct {
	I     int32   `parquet:"i,dict"`
	J     int32   `parquet:"j,dict"`
	K     int32   `parquet:"k,dict"`
	Value float64 `parquet:"value"`
}

// A sample is a tensor of order 3 to be written. For a dense format it lists
// every cell, in row-major order.
type sample struct {
	shape [3]int
	n     int
	cells iter.Seq[cell]
}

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

// A format writes samples. One for matrices lays the last two modes side by side.
type format struct {
	file  string
	dense bool
	first int // label
	opts  options
	write writer
}

// A writer may leave it to a bufio.Writer to remember an error.
type writer func(w *bufio.Writer, s sample) error

var formats = []format{
	{"cells.csv", false, 1, options{Absent: "zero"}, writeCSV},
	{"cells.csv.gz", false, 1, options{Absent: "zero"}, packed(writeCSV, newGzip)},
	{"cells.csv.zst", false, 1, options{Absent: "zero"}, packed(writeCSV, newZstd)},
	{"cells.parquet", false, 1, options{Absent: "zero"}, writeParquet},
	{"cells.xlsx", false, 1, options{Absent: "zero"}, writeWorkbook},
	{"cells.tns", false, 1, options{}, writeTNS},
	{"cells.mtx", false, 1, options{}, writeMatrixMarket},
	{"cells.edges", false, 1, options{Direction: "directed"}, writeLines("", "%[3]d %[1]d %[2]d %[4]v\n")},
	{"cells.mpx", false, 1, options{Direction: "directed"}, writeLines("#EDGE ATTRIBUTES\nweight,NUMERIC\n#EDGES\n", "%d,%d,%d,%v\n")},
	{"matrix.csv", true, 1, options{Matrix: true, Header: "no"}, writeMatrix},
	{"native.npy", true, 0, options{}, writeNPY("<f8", binary.LittleEndian)},
	{"swapped.npy", true, 0, options{}, writeNPY(">f8", binary.BigEndian)},
	{"array.npz", true, 0, options{}, writeNPZ},
}

func (f format) save(path string, s sample) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(f.write.to(file, s), file.Close())
}

func (write writer) to(w io.Writer, s sample) error {
	buffered := bufio.NewWriterSize(w, 1<<16)
	return errors.Join(write(buffered, s), buffered.Flush())
}

func writeLines(header, line string) writer {
	return func(w *bufio.Writer, s sample) (err error) {
		_, err = w.WriteString(header)
		for c := range s.cells {
			_, err = fmt.Fprintf(w, line, c.I, c.J, c.K, c.Value)
		}
		return err
	}
}

var writeCSV = writeLines("i,j,k,value\n", "%d,%d,%d,%v\n")

func writeTNS(w *bufio.Writer, s sample) error {
	return writeLines(fmt.Sprintf("sptensor\n3\n%d %d %d\n%d\n", s.shape[0], s.shape[1], s.shape[2], s.n), "%d %d %d %v\n")(w, s)
}

func writeMatrixMarket(w *bufio.Writer, s sample) error {
	_, err := fmt.Fprintf(w, "%%%%MatrixMarket matrix coordinate real general\n%d %d %d\n", s.shape[0], s.shape[1]*s.shape[2], s.n)
	for c := range s.cells {
		_, err = fmt.Fprintln(w, c.I, (c.J-1)*int32(s.shape[2])+c.K, c.Value)
	}
	return err
}

func writeMatrix(w *bufio.Writer, s sample) (err error) {
	for c := range s.cells {
		end := byte(',')
		if int(c.J) == s.shape[1] && int(c.K) == s.shape[2] {
			end = '\n'
		}
		_, err = w.Write(append(strconv.AppendFloat(w.AvailableBuffer(), c.Value, 'g', -1, 64), end))
	}
	return err
}

func newGzip(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil }
func newZstd(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w) }

func packed(write writer, pack func(io.Writer) (io.WriteCloser, error)) writer {
	return func(w *bufio.Writer, s sample) error {
		packer, err := pack(w)
		if err != nil {
			return err
		}
		return errors.Join(write.to(packer, s), packer.Close())
	}
}

func writeNPY(descr string, order binary.AppendByteOrder) writer {
	return func(w *bufio.Writer, s sample) error {
		_, err := w.WriteString(npyFile(descr, false, s.shape[:], nil))
		for c := range s.cells {
			_, err = w.Write(order.AppendUint64(w.AvailableBuffer(), math.Float64bits(c.Value)))
		}
		return err
	}
}

// writeNPZ stores the array without compression, as numpy.savez does.
func writeNPZ(w *bufio.Writer, s sample) error {
	archive := zip.NewWriter(w)
	member, err := archive.CreateHeader(&zip.FileHeader{Name: "x.npy"})
	if err != nil {
		return err
	}
	return errors.Join(writeNPY("<f8", binary.LittleEndian).to(member, s), archive.Close())
}

func writeParquet(w *bufio.Writer, s sample) error {
	// Small samples span several row groups too.
	file := parquet.NewGenericWriter[cell](w, parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(int64(min(1<<20, 1+s.n/3))))
	for c := range s.cells {
		if _, err := file.Write([]cell{c}); err != nil {
			return err
		}
	}
	return file.Close()
}

func writeWorkbook(w *bufio.Writer, s sample) error {
	book := excelize.NewFile()
	sheet, err := book.NewStreamWriter("Sheet1")
	if err != nil {
		return err
	}
	row, err := 1, sheet.SetRow("A1", []any{"i", "j", "k", "value"})
	for c := range s.cells {
		row++
		err = errors.Join(err, sheet.SetRow("A"+strconv.Itoa(row), []any{c.I, c.J, c.K, c.Value}))
	}
	return errors.Join(err, sheet.Flush(), book.Write(w), book.Close())
}
