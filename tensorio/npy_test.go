package tensorio_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/tensorio"
)

// npyFile writes an array as numpy.save does.
func npyFile(descr string, fortran bool, shape []int, data []byte) string {
	order := map[bool]string{false: "False", true: "True"}[fortran]
	sizes := strings.Join(strings.Fields(strings.Trim(fmt.Sprint(shape), "[]")), ", ")
	header := fmt.Sprintf("%-117s\n", fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }", descr, order, sizes))
	return "\x93NUMPY\x01\x00" + string(binary.LittleEndian.AppendUint16(nil, uint16(len(header)))) + header + string(data)
}

func encode[T any](order binary.ByteOrder, values ...T) []byte {
	data, _ := binary.Append(nil, order, values)
	return data
}

func TestEveryNumPyType(t *testing.T) {
	for mark, order := range map[string]binary.ByteOrder{"<": binary.LittleEndian, ">": binary.BigEndian} {
		for dtype, c := range map[string]struct {
			data []byte
			want string
		}{
			"b1": {encode(order, true, false), "0,0=1"},
			"i1": {encode[int8](order, -128, 127), "0,0=-128 0,1=127"},
			"u1": {encode[uint8](order, 255, 1), "0,0=255 0,1=1"},
			"i2": {encode[int16](order, -32768, 258), "0,0=-32768 0,1=258"},
			"u2": {encode[uint16](order, 65535, 258), "0,0=65535 0,1=258"},
			"i4": {encode[int32](order, math.MinInt32, 1<<24+1), "0,0=-2147483648 0,1=16777217"},
			"u4": {encode[uint32](order, math.MaxUint32, 2), "0,0=4294967295 0,1=2"},
			"i8": {encode[int64](order, -1<<53, 3), "0,0=-9007199254740992 0,1=3"},
			"u8": {encode[uint64](order, 1<<63, 3), "0,0=9223372036854776000 0,1=3"},
			"f2": {encode[uint16](order, 0xfbff, 0x0200), "0,0=-65504 0,1=0.000030517578125"},
			"f4": {encode(order, -0.5, float32(math.NaN())), "0,0=-0.5 0,1=NaN"},
			"f8": {encode(order, 0.1, -3), "0,0=0.1 0,1=-3"},
		} {
			t.Run(mark+dtype, func(t *testing.T) {
				check(t, files{"x.npy": npyFile(mark+dtype, false, []int{1, 2}, c.data)}, tensorio.Options{}, "mode1[0] mode2[0 1]: "+c.want)
			})
		}
	}
}

func TestArraysAreListedOnlyIfMostlyZeros(t *testing.T) {
	for _, filled := range []int{10, 400} {
		values := append(slices.Repeat([]float32{1}, filled), make([]float32, 400-filled)...)
		array := npyFile("<f4", false, []int{20, 20}, encode(binary.LittleEndian, values...))
		for _, given := range []files{{"a.npy": array}, {"a.npy": array, "b.npy": array}} {
			x, _, err := tensorio.Read(t.Context(), given.save(t), options{NA: list("-1")})
			if err != nil || x.Count() != filled*len(given) || ((*store.Tensor)(x).Rounding() > 1e-10) != (filled == 400) {
				t.Errorf("%d files with %d cells filled: %v, %v", len(given), filled, x, err)
			}
		}
	}
}

func TestArrays(t *testing.T) {
	floats := func(fortran bool, shape []int, values ...float64) string {
		return npyFile("<f8", fortran, shape, encode(binary.LittleEndian, values...))
	}
	square := floats(false, []int{2, 2}, math.Inf(1), 2, 3, 0)
	upper := floats(false, []int{2, 2}, 1, 2, 0, 3)
	wide := floats(false, []int{2, 3}, 1, 2, 3, 4, 5, 6)
	run(t, []example{
		{"Fortran order", files{"x.npy": floats(true, []int{2, 2}, 1, 2, 3, 4)}, options{}, "mode1[0 1] mode2[0 1]: 0,0=1 0,1=3 1,0=2 1,1=4"},
		{"names", files{"x.npy": square}, options{Modes: list("a b"), Nodes: list("a b")}, "*a[0 1] *b[0 1]: 0,0=+Inf 0,1=2 1,0=3"},
		{"too few names", files{"x.npy": square}, options{Modes: list("a")}, "error: --modes has 1 name, but the data have 2 modes"},
		{"diagonal", files{"x.npy": square}, options{Diagonal: "missing"}, "mode1[0 1] mode2[0 1]: 0,0=NaN 0,1=2 1,0=3 1,1=NaN"},
		{
			"the diagonal of the outer modes",
			files{"x.npy": npyFile("<i2", true, []int{2, 3, 2}, encode[int16](binary.LittleEndian, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12))},
			options{Diagonal: "zero", NA: list("9")},
			"mode1[0 1] mode2[0 1 2] mode3[0 1]: 0,0,1=7 0,1,1=NaN 0,2,1=11 1,0,0=2 1,1,0=4 1,2,0=6",
		},
		{"triangles", files{"a.npy": upper, "b.npy": upper}, options{Nodes: list("1 2")}, "error: no pair of nodes appears both ways"},
		{"slices of a negative size", files{"a.npy": floats(false, []int{-1, 2}), "b.npy": floats(false, []int{-1, 2})}, options{}, "error: a.npy: "},
		{"a code for missing", files{"x.npy": wide}, options{NA: list("2"), Where: where("mode1", "=", "0")}, "mode1[0] mode2[0 1 2]: 0,0=1 0,1=NaN 0,2=3"},
		{"nodes of two sizes", files{"x.npy": wide}, options{Nodes: list("1 2")}, "error: cannot be the same things"},
		{
			"slices",
			files{"s1.npy": square, "s2.npy": floats(true, []int{2, 2}, 1, 5, 0, 1)},
			options{Matrix: true, Nodes: list("row column"), Diagonal: "zero"},
			"*row[0 1] *column[0 1] file[s1 s2]: 0,1,s1=2 1,0,s1=3 1,0,s2=5",
		},
		{"slices of two shapes", files{"a.npy": square, "b.npy": wide}, options{}, "error: its shape is [2 3], not [2 2]"},
		{"infinite in a slice", files{"a.npy": square, "b.npy": square}, options{}, `error: file "a": the value is infinite`},
		{"gzipped", files{"x.npy.gz": gzipped(square)}, options{}, "mode1[0 1] mode2[0 1]: 0,0=+Inf 0,1=2 1,0=3"},
		{"npz", files{"x.npz": zipped(files{"a.npy": wide, "b.npy": square})}, options{Sheet: "b"}, "mode1[0 1] mode2[0 1]: 0,0=+Inf 0,1=2 1,0=3"},
		{"npz with two arrays", files{"x.npz": zipped(files{"a.npy": wide, "b.npy": square})}, options{}, "error: choose among a, b with --sheet"},
		{"npz cut short", files{"x.npz": zipped(files{"a.npy": wide[:len(wide)-1]})}, options{}, "error: x.npz: the file is cut short"},
		{"a false size in a stream", files{"x.npy.gz": gzipped(floats(false, []int{1e6, 1e6, 1e6}))}, options{}, "error: would need 8000 PB of memory"},
		{"surplus bytes", files{"x.npy": wide + wide}, options{}, "error: x.npy: the file holds more bytes than its shape"},
		{"surplus bytes in a slice", files{"a.npy": wide, "b.npy": wide + "x"}, options{}, "error: b.npy: the file holds more bytes"},
		{"surplus bytes in a stream", files{"x.npy.gz": gzipped(wide + "x")}, options{}, "error: the file holds more bytes"},
		{"a vector", files{"x.npy": floats(false, []int{2}, 1, 2)}, options{}, "error: the array has 1 mode"},
		{"an empty axis", files{"x.npy": floats(false, []int{2, 0})}, options{}, "error: a mode needs from 1 to"},
		{"complex", files{"x.npy": npyFile("<c16", false, []int{1, 1}, make([]byte, 16))}, options{}, "error: the array's type is '<c16'"},
		{"not an array", files{"x.npy": "city,product,units\n"}, options{}, "error: not a .npy file"},
	})
}

func TestSparseArraysAsSciPyWritesThem(t *testing.T) {
	for _, format := range list("csr csc coo dia bsr") {
		check(t, written(t, format+".npz"), options{}, "mode1[0 1] mode2[0 1 2 3]: 0,1=5 1,0=1.5 1,3=-2")
	}
	check(t, written(t, "coo3.npz"), options{}, "mode1[0 1] mode2[0 1] mode3[0 1 2]: 0,1,2=3 1,0,0=4")
}
