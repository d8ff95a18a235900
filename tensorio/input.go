package tensorio

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/tenmix/tenmix/internal/memory"
)

// maxUnpacked is the most bytes that a compressed file may hold.
const maxUnpacked = 1e12

// A source is a named stream or, with no stream, the path of a file.
type source struct {
	name   string
	stream io.Reader
	parts  []string // the Parquet files of one table, if the name is that of their folder
	member bool     // of an archive, whose bytes are counted as it is read
}

func standardInput(stream io.Reader) source {
	if stream == nil {
		stream = os.Stdin
	}
	return source{name: "standard input", stream: stream}
}

// An input is an open source, unpacked.
type input struct {
	source
	*bufio.Reader
	file    *os.File    // set if it is a regular file and holds the input as it is
	info    os.FileInfo // of that file
	closers []io.Closer
}

func (r *reader) open(src source) (*input, error) {
	in := &input{source: src}
	stream := src.stream
	if stream == nil {
		file, err := os.Open(src.name)
		if err != nil {
			return nil, withoutPath(err)
		}
		stream, in.closers = file, []io.Closer{file}
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			in.file, in.info = file, info
		} else if err == nil && info.IsDir() {
			in.close()
			return nil, errors.New("this is a folder; name a file in it")
		}
	}
	if !src.member {
		stream = r.meter.stream(stream)
	}
	in.Reader = bufio.NewReaderSize(stream, 32<<10)
	if err := in.decompress(); err != nil {
		in.close()
		return nil, err
	}
	return in, nil
}

// withoutPath drops the path from an error, as the caller puts it in front.
func withoutPath(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}

func (in *input) decompress() error {
	var stream io.ReadCloser
	switch {
	case in.startsWith("\x1f\x8b"):
		unzipped, err := gzip.NewReader(in.Reader)
		if err != nil {
			return damaged(err)
		}
		stream = unzipped
	case in.startsWith("\x28\xb5\x2f\xfd") || in.startsWithSkippableFrame():
		decoder, err := zstd.NewReader(in.Reader)
		if err != nil {
			return damaged(err)
		}
		stream = decoder.IOReadCloser()
	default:
		return nil
	}
	in.file, in.closers = nil, append(in.closers, stream)
	in.Reader = bufio.NewReader(&unpacking{stream: stream})
	return nil
}

// unpacking bounds a decompressor's output, and words its errors.
type unpacking struct {
	stream io.Reader
	size   int64
}

func (u *unpacking) Read(p []byte) (int, error) {
	n, err := u.stream.Read(p)
	if u.size += int64(n); u.size > maxUnpacked {
		return 0, fmt.Errorf("the file unpacks to more than the limit of %s", memory.Size(maxUnpacked))
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(err)
	}
	return n, err
}

func damaged(err error) error { return fmt.Errorf("the file is cut short or damaged: %w", err) }

func (in *input) close() {
	for _, closer := range slices.Backward(in.closers) {
		_ = closer.Close() // nothing was written, so nothing can be lost
	}
}

func (in *input) startsWith(magic string) bool {
	start, _ := in.Peek(len(magic)) // a failure will show at the next read
	return string(start) == magic
}

// startsWithSkippableFrame knows the frames in which pzstd and others put their own notes.
func (in *input) startsWithSkippableFrame() bool {
	start, _ := in.Peek(4)
	return len(start) == 4 && start[0]>>4 == 5 && string(start[1:]) == "\x2a\x4d\x18"
}

// splitExtension returns a name without its extensions, and in lower case the
// one that tells its format.
func splitExtension(name string) (stem, extension string) {
	extension = filepath.Ext(name)
	stem, extension = strings.TrimSuffix(name, extension), strings.ToLower(extension)
	if extension == ".gz" || extension == ".zst" {
		return splitExtension(stem)
	}
	return stem, extension
}

// randomAccess serves the formats that are read from their end. It holds a
// stream in memory.
func (r *reader) randomAccess(in *input) (*io.SectionReader, error) {
	if in.file != nil {
		return io.NewSectionReader(r.meter.file(in.file), 0, in.info.Size()), nil
	}
	const copies = 2 // while the buffer grows
	whole, err := r.whole(in, 0, copies)
	return io.NewSectionReader(bytes.NewReader(whole), 0, int64(len(whole))), err
}

// isText is false for a workbook or a Parquet file.
func (in *input) isText() bool { return !in.startsWith("PK\x03\x04") && !in.startsWith(parquetMagic) }
