package npy

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"unsafe"
)

// batch is how many values are converted at a time, within the cache.
const batch = 1 << 15

// ReadValues fills values from what follows the header. Their type may be float32 if
// the array [Header.FitsFloat32].
func ReadValues[T float32 | float64](ctx context.Context, r io.Reader, h *Header, values []T) error {
	// Floats of the right size are read in place.
	inPlace := h.kind == 'f' && h.Size == int(unsafe.Sizeof(T(0)))
	var buffer []uint64
	if !inPlace {
		buffer = make([]uint64, (h.Size*min(batch, len(values))+7)/8)
	}
	for values := range slices.Chunk(values, batch) {
		data := view[byte](values)
		if !inPlace {
			data = view[byte](buffer)[:h.Size*len(values)]
		}
		if _, err := io.ReadFull(r, data); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return errCutShort
		} else if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if h.swapped {
			swap(data, h.Size)
		}
		if !inPlace {
			convert(h, values, data)
		}
	}
	return nil
}

type number interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

// view returns the same memory as numbers of another type.
func view[T, S number](s []S) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(S(0))/unsafe.Sizeof(T(0)))
}

// swap reverses the bytes of each value.
func swap(data []byte, size int) {
	switch size {
	case 2:
		words := view[uint16](data)
		for i, word := range words {
			words[i] = bits.ReverseBytes16(word)
		}
	case 4:
		words := view[uint32](data)
		for i, word := range words {
			words[i] = bits.ReverseBytes32(word)
		}
	case 8:
		words := view[uint64](data)
		for i, word := range words {
			words[i] = bits.ReverseBytes64(word)
		}
	}
}

func convert[T float32 | float64](h *Header, values []T, data []byte) {
	switch string(h.kind) + strconv.Itoa(h.Size) {
	case "b1":
		for i, truth := range data {
			values[i] = T(min(truth, 1))
		}
	case "f4":
		widen(values, view[float32](data))
	case "u1":
		widen(values, data)
	case "u2":
		widen(values, view[uint16](data))
	case "u4":
		widen(values, view[uint32](data))
	case "u8":
		widen(values, view[uint64](data))
	case "i1":
		widen(values, view[int8](data))
	case "i2":
		widen(values, view[int16](data))
	case "i4":
		widen(values, view[int32](data))
	case "i8":
		widen(values, view[int64](data))
	case "f2":
		for i, half := range view[uint16](data) {
			values[i] = T(Half(half))
		}
	}
}

func widen[T float32 | float64, S number](values []T, stored []S) {
	values = values[:len(stored)]
	for i, v := range stored {
		values[i] = T(v)
	}
}

// Half decodes an IEEE 754 float of 16 bits: a sign, 5 bits of exponent and 10 of fraction.
func Half(half uint16) float64 {
	// In the place of a float32's, the exponent is 112 too small.
	sign, size := uint32(half>>15)<<31, uint32(half&0x7fff)<<13
	if half&0x7c00 == 0x7c00 { // infinite, or not a number
		return float64(math.Float32frombits(sign | size | 0xff<<23))
	}
	return float64(math.Float32frombits(sign|size)) * 0x1p112
}
