package tensorio

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tenmix/tenmix/internal/delimited"
	"github.com/tenmix/tenmix/internal/memory"
	"github.com/tenmix/tenmix/internal/table"
)

// openText reads the input as delimited text.
func (r *reader) openText(in *input, dialect delimited.Dialect) (*table.Text, error) {
	text, err := r.decoded(in)
	if err != nil {
		return nil, err
	}
	return table.OpenText(text, dialect)
}

var xmlEncoding = regexp.MustCompile(`^<\?xml[^>]*\sencoding\s*=\s*["']([\w.-]+)["']`)

// decoded returns the input in UTF-8: from the encoding of its byte-order mark, of the options, or of its XML declaration.
func (r *reader) decoded(in *input) (io.Reader, error) {
	start, _ := in.Peek(100) // a failure will show at the next read
	name, decoder := r.Encoding, transform.Transformer(transform.Nop)
	// A declaration that can be read as ASCII is not in UTF-16, whatever it says.
	if declared := xmlEncoding.FindSubmatch(start); name == "" && declared != nil && !bytes.HasPrefix(bytes.ToLower(declared[1]), []byte("utf")) {
		name = string(declared[1])
	}
	if name != "" {
		encoding, err := htmlindex.Get(name)
		if err != nil {
			return nil, fmt.Errorf("the encoding %q is not known; save the file as UTF-8", name)
		}
		if encoding != unicode.UTF8 { // whose decoder would hide bad bytes
			decoder = encoding.NewDecoder()
		}
	}
	// Text that starts in ASCII has no byte-order mark, and is spared a copy.
	if decoder == transform.Nop && len(start) > 0 && start[0] < 0x80 {
		return in, nil
	}
	return transform.NewReader(in, unicode.BOMOverride(decoder)), nil
}

// start returns the first bytes, in UTF-8 if they have a byte-order mark.
func (in *input) start() []byte {
	start, _ := in.Peek(4 << 10) // or as many as there are
	start, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), start)
	return start
}

// wholeText returns the input in UTF-8, if there is memory for so many times its size.
func (r *reader) wholeText(in *input, copies float64) ([]byte, error) {
	text, err := r.decoded(in)
	if err != nil {
		return nil, err
	}
	size := 0
	if in.file != nil {
		size = int(in.info.Size())
	}
	return r.whole(text, size, copies)
}

// whole reads a stream of about the given size to its end.
func (r *reader) whole(stream io.Reader, size int, copies float64) (all []byte, err error) {
	for err == nil {
		if len(all) == cap(all) {
			size = max(size, 2*len(all))
			if err := r.budget.Check(copies*float64(size), "reading this file whole"); err != nil {
				return nil, err
			}
			all = memory.Grow(all, size-2*len(all)+bytes.MinRead)
		}
		var n int
		n, err = stream.Read(all[len(all):min(cap(all), len(all)+16<<20)])
		all = all[:len(all)+n]
	}
	if !errors.Is(err, io.EOF) {
		return nil, withoutPath(err)
	}
	return all, nil
}
