// Package npy reads NumPy arrays of booleans, integers and floats as floats.
package npy

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"
	"regexp"
	"strconv"
	"strings"

	npyio "codeberg.org/sbinet/npyio/npy"
)

// A Header describes an array.
type Header struct {
	Shape   []int
	Fortran bool
	Offset  int // of the first value in the file
	Size    int // of a value, in bytes

	kind  byte // b, i, u or f
	order binary.ByteOrder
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
	h := &Header{Shape: descr.Descr.Shape, Fortran: descr.Descr.Fortran, Offset: offset, order: binary.LittleEndian}
	dtype := numeric.FindStringSubmatch(descr.Descr.Type)
	switch {
	case dtype == nil && strings.Contains(descr.Descr.Type, "|O"):
		return nil, errors.New("the array holds pickled Python objects; save it again with numpy.save(path, x.astype(float))")
	case dtype == nil:
		return nil, fmt.Errorf("the array's type is %.60s; tenmix reads booleans, integers and floats of up to 64 bits, so save x.astype(float) or abs(x)", descr.Descr.Type)
	case dtype[1] == ">":
		h.order = binary.BigEndian
	}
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

// IsNativeFloat reports whether the values can be used as they lie in the file.
func (h *Header) IsNativeFloat() bool {
	probe := []byte{1, 0}
	return h.kind == 'f' && h.Size >= 4 && h.order.Uint16(probe) == binary.NativeEndian.Uint16(probe)
}

// ReadValues fills values from what follows the header.
func ReadValues[T float32 | float64](ctx context.Context, r io.Reader, h *Header, values []T) error {
	const batch = 1 << 15
	buffer := make([]byte, h.Size*min(batch, len(values)))
	for len(values) > 0 && ctx.Err() == nil {
		n := min(batch, len(values))
		if _, err := io.ReadFull(r, buffer[:n*h.Size]); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return errCutShort
		} else if err != nil {
			return err
		}
		convert(h, values[:n], buffer)
		values = values[n:]
	}
	// A compressed stream checks its sum at its end.
	if _, err := r.Read(make([]byte, 1)); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	return ctx.Err()
}

func convert[T float32 | float64](h *Header, values []T, data []byte) {
	spare, bigEndian := uint(64-8*h.Size), h.order == binary.BigEndian
	for i := range values {
		// The value's bits go to the top of a word, from where a shift extends its sign.
		var word uint64
		if rest := data[i*h.Size:]; len(rest) >= 8 {
			word = binary.LittleEndian.Uint64(rest)
		} else {
			var padded [8]byte
			copy(padded[:], rest)
			word = binary.LittleEndian.Uint64(padded[:])
		}
		if bigEndian {
			word = bits.ReverseBytes64(word)
		} else {
			word <<= spare
		}
		switch {
		case h.kind == 'i':
			values[i] = T(int64(word) >> spare)
		case h.kind != 'f':
			values[i] = T(word >> spare)
		case h.Size == 8:
			values[i] = T(math.Float64frombits(word))
		case h.Size == 4:
			values[i] = T(math.Float32frombits(uint32(word >> spare)))
		default:
			values[i] = T(Half(uint16(word >> spare)))
		}
	}
}

// Half decodes an IEEE 754 float of 16 bits: a sign, 5 bits of exponent and 10 of fraction.
func Half(half uint16) float64 {
	exponent, fraction := int(half>>10&0x1f), float64(half&0x3ff)
	v := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		v = math.Ldexp(fraction, -24)
	case exponent == 0x1f && fraction == 0:
		v = math.Inf(1)
	case exponent == 0x1f:
		v = math.NaN()
	}
	if half>>15 == 1 {
		return -v
	}
	return v
}
