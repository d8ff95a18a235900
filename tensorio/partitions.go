package tensorio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenmix/tenmix/internal/table"
	"github.com/tenmix/tenmix/internal/words"
)

const parquetMagic = "PAR1"

// gatherPartitions makes one source of a folder of Parquet files, or of several files or
// folders whose paths differ in a key, as in sales/year=2021/part-0.parquet.
func (o *Options) gatherPartitions(sources []source) ([]source, error) {
	partitioned := len(sources) > 1 && !slices.ContainsFunc(o.Modes, words.Named(fileMode))
	var all []string
	sources = slices.Clone(sources)
	for i, src := range sources {
		info, err := os.Stat(src.name)
		switch {
		case src.stream != nil || err != nil:
			partitioned = false
		case info.IsDir():
			if sources[i].parts, err = parquetFilesIn(src.name); err != nil {
				return nil, locate(src.name, err)
			}
			all = append(all, sources[i].parts...)
		default:
			partitioned = partitioned && strings.Contains(src.name, "=") && isParquet(src.name)
			all = append(all, src.name)
		}
	}
	if !partitioned {
		return sources, nil
	}
	root := commonFolder(all)
	if slices.ContainsFunc(all, func(path string) bool { return len(keysIn(root, path)) == 0 }) {
		return sources, nil
	}
	return []source{{name: root, parts: slices.Compact(slices.Sorted(slices.Values(all)))}}, nil
}

// parquetFilesIn passes over the names that start with a dot or an underscore, as Arrow and Spark do.
func parquetFilesIn(folder string) (paths []string, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(folder, name)
		switch {
		case err != nil || name == ".":
			return err
		case entry.Name() == "_delta_log" || entry.Name() == ".hoodie" || strings.HasSuffix(entry.Name(), ".metadata.json"):
			return errors.New("this is a Delta, Hudi or Iceberg table, whose files hold its old rows too; export it as plain Parquet")
		case strings.IndexAny(entry.Name(), "._") == 0 && !strings.Contains(entry.Name(), "="):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.IsDir():
		case isParquet(path):
			paths = append(paths, path)
		case strings.Contains(filepath.Dir(name), "=") && !strings.HasSuffix(name, "$folder$"):
			return fmt.Errorf("%s is not a Parquet file, and only those are read from a folder", name)
		}
		return nil
	})
	if err == nil && len(paths) == 0 {
		err = fmt.Errorf("this is a folder with no Parquet file; name the files in it, as in %s", filepath.Join(folder, "*.csv"))
	}
	return paths, err
}

func isParquet(path string) bool {
	if strings.EqualFold(filepath.Ext(path), ".parquet") {
		return true
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	start := make([]byte, len(parquetMagic))
	_, err := reopened(path).ReadAt(start, 0)
	return err == nil && string(start) == parquetMagic
}

// commonFolder returns the deepest folder that holds all of some files.
func commonFolder(paths []string) string {
	root := filepath.Dir(paths[0])
	for _, path := range paths {
		for root != filepath.Dir(root) && !strings.HasPrefix(filepath.Clean(path), root+string(filepath.Separator)) {
			root = filepath.Dir(root)
		}
	}
	return root
}

// keysIn reads the folders named key=value between a root and a file, as Hive writes them.
func keysIn(root, path string) (keys []table.Key) {
	below, err := filepath.Rel(root, filepath.Dir(path))
	if err != nil {
		below = filepath.Dir(path)
	}
	unescaped := func(text string) string {
		if plain, err := url.PathUnescape(text); err == nil {
			return plain
		}
		return text
	}
	for folder := range strings.SplitSeq(filepath.ToSlash(below), "/") {
		if name, value, ok := strings.Cut(folder, "="); ok {
			if value == "__HIVE_DEFAULT_PARTITION__" {
				value = ""
			}
			keys = append(keys, table.Key{Name: unescaped(name), Value: unescaped(value)})
		}
	}
	return keys
}

// readPartitions reads the files of a source as one table.
func (r *reader) readPartitions(ctx context.Context, src source) (*listing, error) {
	parts := make([]table.Part, len(src.parts))
	for i, path := range src.parts {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		parts[i] = table.Part{Name: path, File: io.NewSectionReader(r.meter.file(reopened(path)), 0, info.Size()), Keys: keysIn(src.name, path)}
	}
	r.note("partitions", "the Parquet files of a folder are one table")
	return r.readParquetParts(ctx, parts...)
}

// A reopened file is open only while it is read: a folder may have more than can be open at once.
type reopened string

func (path reopened) ReadAt(p []byte, at int64) (int, error) {
	file, err := os.Open(string(path))
	if err != nil {
		return 0, err
	}
	defer func() { _ = file.Close() }() // nothing was written
	return file.ReadAt(p, at)
}
