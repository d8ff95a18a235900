package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func withHeader(header string) []byte {
	return append(binary.LittleEndian.AppendUint16([]byte(Magic+"\x01\x00"), uint16(len(header))), header...)
}

// headers are as NumPy reads them, each for float64 in the shape (4, 5, 6).
var headers = []string{
	"{'descr': '<f8', 'fortran_order': False, 'shape': (4, 5, 6), }   \n",
	"{'descr': '<f8', 'fortran_order': False, 'shape': (4, 5, 6)}\n",
	"{'shape':(4,5,6,),'fortran_order':False,'descr':'<f8'}",
	"{u'descr': u'<f8', u'fortran_order': False, u'shape': (4L, 5L, 6L), }\n",
	" { \"descr\" : \"float64\" ,\n\t\"fortran_order\" : False , \"shape\" : ( 4 , 5 , 6 ) } \n",
	"{'descr': '<d', 'fortran_order': False, 'shape': (4, 5, 6)} # by hand\n",
}

func TestHeadersAsOtherLibrariesWriteThem(t *testing.T) {
	for _, header := range headers {
		h, err := ReadHeader(bytes.NewReader(withHeader(header)))
		if err != nil || !slices.Equal(h.Shape, []int{4, 5, 6}) || h.Size != 8 || !h.IsFloat() || h.Fortran || h.Offset != 10+len(header) {
			t.Errorf("%q: %+v, %v", header, h, err)
		}
	}
	for _, header := range []string{
		"{'descr': '<f8', 'shape': (4, 5)}",
		"{'descr': '<f8', 'fortran_order': False 'shape': (4, 5)}",
		"{'descr': '<f8', 'fortran_order': False, 'shape': (4, -5)}",
		"{'descr': '<f8', 'fortran_order': False, 'shape': (4 5)}",
		"{'descr': '<f8', 'fortran_order': False, 'shape': (4, 5)",
		"{'descr': '<f8', 'fortran_order': 'no', 'shape': (4, 5)}",
	} {
		if _, err := ReadHeader(bytes.NewReader(withHeader(header))); !errors.Is(err, errNotNPY) {
			t.Errorf("%q: %v", header, err)
		}
	}
}

// FuzzHeader writes each header that was read again as NumPy would, and reads that.
func FuzzHeader(f *testing.F) {
	for _, header := range append(headers, "{'descr': [('a', '<i4')], 'fortran_order': True, 'shape': (), }") {
		f.Add(withHeader(header))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		h, err := ReadHeader(bytes.NewReader(file))
		if err != nil {
			return
		}
		sizes := strings.ReplaceAll(strings.Trim(fmt.Sprint(h.Shape), "[]"), " ", ",")
		again, err := ReadHeader(bytes.NewReader(withHeader(fmt.Sprintf("{'descr': '%c%d', 'fortran_order': False, 'shape': (%s)}", h.kind, h.Size, sizes))))
		if err != nil || !slices.Equal(again.Shape, h.Shape) || again.Size != h.Size || h.Offset > len(file) {
			t.Errorf("%+v, and then %+v: %v", h, again, err)
		}
	})
}

func FuzzSparse(f *testing.F) {
	f.Add("csr", []byte{2, 3}, []byte{5, 6}, "2,", []byte{0, 1, 2}, []byte{2, 0}, false)
	f.Add("csc", []byte{3, 2}, []byte{5, 6}, "2,", []byte{0, 1, 2}, []byte{2, 0}, false)
	f.Add("coo", []byte{2, 3}, []byte{5, 6}, "2,", []byte{0, 1}, []byte{2, 0}, false)
	f.Add("coo", []byte{2, 3, 2}, []byte{5}, "1,", []byte{0, 1, 1}, []byte{}, true)
	f.Add("bsr", []byte{2, 4}, []byte{5, 6, 7, 8}, "1,2,2", []byte{0, 1}, []byte{1}, true)
	f.Add("dia", []byte{2, 2}, []byte{5, 6, 7, 8}, "2,2", []byte{0, 255}, []byte{}, false)
	f.Fuzz(func(t *testing.T, format string, shape, data []byte, layout string, first, second []byte, odd bool) {
		array := func(values []byte, layout string) *fstest.MapFile {
			order := map[bool]string{false: "False", true: "True"}[odd]
			return &fstest.MapFile{Data: append(withHeader("{'descr': '|i1', 'fortran_order': "+order+", 'shape': ("+layout+")}"), values...)}
		}
		vector := func(values []byte) *fstest.MapFile { return array(values, fmt.Sprint(len(values))) }
		archive := fstest.MapFS{
			"format.npy": array([]byte(format), ""), "shape.npy": vector(shape), "data.npy": array(data, layout), "offsets.npy": vector(first),
			"indptr.npy": vector(first), "indices.npy": vector(second), "row.npy": vector(first), "col.npy": vector(second),
		}
		if odd {
			archive["coords.npy"] = vector(first)
		}
		s, err := ReadSparse(t.Context(), archive, func(numbers float64) error {
			if numbers > 1<<16 {
				return errors.New("no room")
			}
			return nil
		})
		if err != nil || len(s.Shape) < 2 {
			return
		}
		for k, n := range s.Shape {
			if len(s.Index[k]) != len(s.Values) || slices.ContainsFunc(s.Index[k], func(i int32) bool { return i < 0 || int(i) >= n }) {
				t.Errorf("axis %d of %+v", k, s)
			}
		}
	})
}
