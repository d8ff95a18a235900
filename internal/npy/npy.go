// Package npy reads NumPy arrays of booleans, integers and floats as floats.
package npy

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	npyio "codeberg.org/sbinet/npyio/npy"
	"golang.org/x/sys/cpu"
)

// A Header describes an array.
type Header struct {
	Shape   []int
	Fortran bool
	Offset  int // of the first value in the file
	Size    int // of a value, in bytes

	kind    byte // b, i, u or f
	swapped bool // its bytes are not in this machine's order
}

var (
	errNotNPY   = errors.New("this is not a .npy file, or its header is damaged")
	errCutShort = errors.New("the file is cut short")

	numeric = regexp.MustCompile(`^'([<>|=]?)(b1|[iu][1248]|f[248])' *$`)
)

// ReadHeader reads up to the first value. The reader must be able to buffer 4 KiB.
func ReadHeader(r *bufio.Reader) (*Header, error) {
	descr, offset, err := parseHeader(r)
	if err != nil {
		return nil, err
	}
	h := &Header{Shape: descr.Descr.Shape, Fortran: descr.Descr.Fortran, Offset: offset}
	dtype := numeric.FindStringSubmatch(descr.Descr.Type)
	switch {
	case dtype == nil && strings.Contains(descr.Descr.Type, "|O"):
		return nil, errors.New("the array holds pickled Python objects; save it again with numpy.save(path, x.astype(float))")
	case dtype == nil:
		return nil, fmt.Errorf("the array's type is %.60s; tenmix reads booleans, integers and floats of up to 64 bits, so save x.astype(float) or abs(x)", descr.Descr.Type)
	}
	h.swapped = (dtype[1] == ">") != cpu.IsBigEndian
	h.kind = dtype[2][0]
	h.Size, err = strconv.Atoi(dtype[2][1:])
	return h, err
}

// parseHeader guards npyio, which trusts the header's length and panics on
// some dictionaries that it does not expect.
func parseHeader(r *bufio.Reader) (header npyio.Header, offset int, err error) {
	start, err := r.Peek(12)
	if err != nil || !bytes.HasPrefix(start, npyio.Magic[:]) {
		return header, 0, errNotNPY
	}
	major := start[6]
	offset = 10 + int(binary.LittleEndian.Uint16(start[8:]))
	if major > 1 {
		offset = 12 + int(min(1<<20, binary.LittleEndian.Uint32(start[8:])))
	}
	text := make([]byte, offset)
	if _, err := io.ReadFull(r, text); err != nil || offset > 1<<20 {
		return header, 0, errNotNPY
	}
	if major == 3 {
		text[6] = 2 // version 3 differs only in the encoding of field names
	}
	defer func() {
		if recover() != nil {
			err = errNotNPY
		}
	}()
	parsed, err := npyio.NewReader(bytes.NewReader(text))
	if err != nil {
		return header, 0, fmt.Errorf("%w: %w", errNotNPY, err)
	}
	return parsed.Header, offset, nil
}

// FitsFloat32 reports whether a float32 holds every value of the array's type exactly.
func (h *Header) FitsFloat32() bool { return h.Size <= 2 || h.kind == 'f' && h.Size == 4 }

// IsFloat reports whether the array's type has NaN among its values.
func (h *Header) IsFloat() bool { return h.kind == 'f' }

// IsNativeFloat reports whether the values can be used as they lie in the file.
func (h *Header) IsNativeFloat() bool {
	return h.IsFloat() && h.Size >= 4 && !h.swapped
}
