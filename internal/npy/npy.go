// Package npy reads NumPy arrays of booleans, integers and floats as floats.
package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/sys/cpu"
)

// Magic is how a .npy file starts.
const Magic = "\x93NUMPY"

// maxHeader is the longest header, in bytes.
const maxHeader = 1 << 20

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

	numeric = regexp.MustCompile(`^(b1|[iu][1248]|f[248])$`)
)

// typeCodes holds NumPy's other names for the types whose size is the same on every machine.
var typeCodes = map[string]string{
	"?": "b1", "b": "i1", "B": "u1", "h": "i2", "H": "u2", "i": "i4", "I": "u4", "q": "i8", "Q": "u8", "e": "f2", "f": "f4", "d": "f8",
	"bool": "b1", "int8": "i1", "int16": "i2", "int32": "i4", "int64": "i8", "uint8": "u1", "uint16": "u2", "uint32": "u4", "uint64": "u8",
	"float16": "f2", "float32": "f4", "float64": "f8", "half": "f2", "single": "f4", "double": "f8", "float": "f8",
}

// ReadHeader reads up to the first value.
func ReadHeader(r io.Reader) (*Header, error) {
	h, descr, err := readDictionary(r)
	if err != nil {
		return nil, err
	}
	code := strings.TrimLeft(descr, "<>|=")
	if plain, ok := typeCodes[code]; ok {
		code = plain
	}
	switch {
	case strings.HasPrefix(code, "O"):
		return nil, errors.New("the array holds pickled Python objects; save it again with numpy.save(path, x.astype(float))")
	case !numeric.MatchString(code):
		return nil, fmt.Errorf("the array's type is '%.60s'; tenmix reads booleans, integers and floats of up to 64 bits, so save x.astype(float) or abs(x)", descr)
	}
	h.swapped = descr[0] == '>' && !cpu.IsBigEndian || descr[0] == '<' && cpu.IsBigEndian
	h.kind = code[0]
	h.Size, err = strconv.Atoi(code[1:])
	return h, err
}

// readDictionary returns a header without its type, and the type as it is written.
func readDictionary(r io.Reader) (h *Header, descr string, err error) {
	var start [12]byte // the magic, the version, and the header's length in 2 or 4 bytes
	if _, err := io.ReadFull(r, start[:10]); err != nil || !bytes.HasPrefix(start[:], []byte(Magic)) || start[6] < 1 || start[6] > 3 {
		return nil, "", errNotNPY
	}
	offset := 10
	if start[6] > 1 {
		if _, err := io.ReadFull(r, start[10:]); err != nil {
			return nil, "", errNotNPY
		}
		offset = 12
	}
	text := make([]byte, min(binary.LittleEndian.Uint32(start[8:]), maxHeader))
	if _, err := io.ReadFull(r, text); err != nil || len(text) == maxHeader {
		return nil, "", errNotNPY
	}
	h = &Header{Offset: offset + len(text)}
	descr, err = h.parse(string(text))
	return h, descr, err
}

// CheckSize fails unless a file of so many bytes holds the array and nothing more.
func (h *Header) CheckSize(size int64) error {
	needed, held := float64(h.Size), float64(size-int64(h.Offset))
	for _, n := range h.Shape {
		needed *= float64(n)
	}
	switch {
	case held < needed:
		return fmt.Errorf("%w: the shape %v needs %.0f bytes, and it holds %.0f", errCutShort, h.Shape, needed, held)
	case held > needed:
		return h.surplus()
	}
	return nil
}

// CheckEnd fails unless a stream ends after the array. A compressed one checks its sum there.
func (h *Header) CheckEnd(r io.Reader) error {
	switch _, err := io.ReadFull(r, make([]byte, 1)); {
	case err == nil:
		return h.surplus()
	case !errors.Is(err, io.EOF):
		return err
	}
	return nil
}

func (h *Header) surplus() error {
	return fmt.Errorf("the file holds more bytes than its shape, %v, needs: its header is wrong, or several arrays were saved to it; save one array to a file", h.Shape)
}

// FitsFloat32 reports whether a float32 holds every value of the array's type exactly.
func (h *Header) FitsFloat32() bool { return h.Size <= 2 || h.kind == 'f' && h.Size == 4 }

// IsFloat reports whether the array's type has NaN among its values.
func (h *Header) IsFloat() bool { return h.kind == 'f' }

// IsNativeFloat reports whether the values can be used as they lie in the file.
func (h *Header) IsNativeFloat() bool {
	return h.IsFloat() && h.Size >= 4 && !h.swapped
}
