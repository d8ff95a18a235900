package tensorio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/tenmix/tenmix/internal/memory"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/npy"
	"github.com/tenmix/tenmix/internal/table"
	"github.com/tenmix/tenmix/internal/words"
)

// readArchive reads a zip file: a workbook, an .npz, or a download with a table in it.
func (r *reader) readArchive(ctx context.Context, in *input) (*listing, error) {
	if in.member {
		return nil, errors.New("this is an archive inside an archive; unpack it first")
	}
	file, err := r.randomAccess(in)
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, damaged(err)
	}
	if slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Name == "[Content_Types].xml" }) {
		if err := r.checkWorkbook(archive, file.Size()); err != nil {
			return nil, err
		}
		return r.readWorkbook(ctx, file)
	}
	if npy.IsSparse(archive) {
		return r.readSparseArray(ctx, archive)
	}
	members := slices.DeleteFunc(slices.Clone(archive.File), isPackaging)
	names := make([]string, len(members))
	for i, member := range members {
		names[i] = strings.TrimSuffix(member.Name, ".npy")
	}
	chosen, err := r.choose(names, "members")
	if err != nil {
		return nil, err
	}
	stream, err := members[chosen].Open()
	if err != nil {
		return nil, damaged(err)
	}
	defer func() { _ = stream.Close() }() // its checksum is verified by reading
	return r.readSource(ctx, source{name: members[chosen].Name, stream: &unpacking{stream: stream}, member: true})
}

// isPackaging reports whether a member of an archive is plainly not its data.
func isPackaging(f *zip.File) bool {
	name := strings.ToLower(path.Base(f.Name))
	return f.FileInfo().IsDir() || strings.HasPrefix(name, ".") || strings.HasPrefix(name, "readme")
}

// choose picks a file's only part, or the one that --sheet names.
func (r *reader) choose(names []string, parts string) (int, error) {
	switch {
	case len(names) == 0:
		return 0, errNoRows
	case r.Sheet != "":
		chosen, err := words.LookUp(r.Sheet, names, parts)
		if err != nil {
			return 0, message.Errorf("{sheet}: %w", err)
		}
		return chosen, nil
	case len(names) > 1:
		return 0, message.Errorf("the file has several %s with data; choose among %s with {sheet}", parts, words.List(names))
	}
	return 0, nil
}

// checkWorkbook makes sure that a workbook fits in memory and is whole:
// excelize ignores checksums, and takes a damaged sheet for a shorter one.
func (r *reader) checkWorkbook(archive *zip.Reader, size int64) error {
	bytes := float64(size)
	for _, member := range archive.File {
		bytes += float64(member.UncompressedSize64)
	}
	if bytes > table.MaxWorkbook {
		return fmt.Errorf("the workbook unpacks to %s; the limit is %s", memory.Size(bytes), memory.Size(table.MaxWorkbook))
	}
	if err := r.budget.Check(bytes, "the unpacked workbook"); err != nil {
		return err
	}
	for _, member := range archive.File {
		stream, err := member.Open()
		if err != nil {
			return damaged(err)
		}
		_, err = io.Copy(io.Discard, &unpacking{stream: stream})
		if err := errors.Join(err, stream.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) readWorkbook(ctx context.Context, file io.Reader) (_ *listing, err error) {
	book, err := table.OpenWorkbook(file)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, book.Close()) }()
	names, sheets := book.Sheets(), make(map[string]*table.Sheet)
	all := len(names)
	if r.Sheet == "" && all > 1 {
		for _, name := range names {
			if sheets[name], err = book.Sheet(ctx, name); err != nil {
				return nil, err
			}
		}
		names = slices.DeleteFunc(names, func(name string) bool {
			_, rows := table.CommonWidth(slices.DeleteFunc(slices.Clone(sheets[name].Head()), func(row table.Row) bool { return row.Filled() < 2 }))
			return rows < 2
		})
	}
	chosen, err := r.choose(names, "sheets")
	if err != nil {
		return nil, err
	}
	if all > 1 {
		r.note("sheet", "the table is on the sheet %q", names[chosen])
	}
	sheet := sheets[names[chosen]]
	if sheet == nil {
		if sheet, err = book.Sheet(ctx, names[chosen]); err != nil {
			return nil, err
		}
	}
	return r.readTable(ctx, sheet)
}
