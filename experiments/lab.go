package main

import (
	"errors"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
)

// A lab is what every experiment is given: how hard to work, where the real
// data are, and where results go.
type lab struct {
	quick     bool
	data, out string
	screen    io.Writer
}

// effort picks a setting for the full or the quick form.
func effort[T any](l *lab, full, quick T) T {
	if l.quick {
		return quick
	}
	return full
}

// find returns the path of a data file. These do not come with the repository,
// so if it is absent find says so, and the experiment goes on without it.
func (l *lab) find(name string) (path string, found bool) {
	path = filepath.Join(l.data, filepath.FromSlash(name))
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		log.Printf("%s is absent, so what needs it is left out; see -data", path)
		return "", false
	}
	return path, true
}

// save writes a file in the output folder.
func (l *lab) save(name string, content []byte) error {
	path := filepath.Join(l.out, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o644)
}
