// Package journal keeps the results of a fit's passes in a file, so that the same
// fit can catch up after a kill.
//
// The file is a signature, the fit's identity, and records: a key, a length, a
// result, and a checksum of the three. It only grows, so a kill can spoil no more
// than the last record.
package journal

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

const signature = "tenmix unfinished fit 1\n"

// Largest is the size beyond which a journal takes no more records.
const Largest = 4 << 30

// A Digest is a key or an identity.
type Digest = [sha256.Size]byte

// A File is one fit's journal. Nothing is written before the first record.
type File struct {
	path     string
	identity func() Digest
	file     *os.File // nil until the path is known to hold this fit's journal
	size     int64
	places   map[Digest]int64
	// Foreign says that the path holds another fit's journal, which the first record will replace.
	Foreign bool
}

// Open finds what the fit with the given identity has recorded at the path.
func Open(path string, identity func() Digest) (*File, error) {
	j := &File{path: path, identity: identity, places: make(map[Digest]int64)}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return j, nil
	} else if err != nil {
		return nil, err
	}
	want := j.header()
	header := make([]byte, len(want))
	n, _ := io.ReadFull(file, header) // what could not be read does not match
	if !bytes.HasPrefix([]byte(signature), header[:min(n, len(signature))]) {
		return nil, errors.Join(fmt.Errorf("%s is some other file", path), file.Close())
	}
	if j.Foreign = !bytes.Equal(header[:n], want); j.Foreign {
		return j, file.Close()
	}
	j.file, j.size = file, int64(n)
	for {
		key, result := j.read(j.size)
		if result == nil {
			return j, nil
		}
		j.places[key] = j.size
		j.size += int64(headBytes + len(result) + crc32.Size)
	}
}

func (j *File) header() []byte {
	identity := j.identity()
	return append([]byte(signature), identity[:]...)
}

const headBytes = sha256.Size + 4

// read returns no result unless a whole record starts at the place.
func (j *File) read(place int64) (key Digest, result []byte) {
	var record bytes.Buffer
	rest := io.NewSectionReader(j.file, place, Largest)
	if _, err := io.CopyN(&record, rest, headBytes); err != nil {
		return key, nil
	}
	n := int64(binary.LittleEndian.Uint32(record.Bytes()[sha256.Size:]))
	if _, err := io.CopyN(&record, rest, n+crc32.Size); err != nil {
		return key, nil
	}
	body := record.Next(record.Len() - crc32.Size)
	if crc32.ChecksumIEEE(body) != binary.LittleEndian.Uint32(record.Bytes()) {
		return key, nil
	}
	return Digest(body), body[headBytes:]
}

// Len returns the number of records.
func (j *File) Len() int { return len(j.places) }

// Get returns the result under a key, or nil.
func (j *File) Get(key Digest) []byte {
	if place, ok := j.places[key]; ok {
		if found, result := j.read(place); found == key {
			return result
		}
	}
	return nil
}

// Put adds a record, and waits until it is on the disk.
func (j *File) Put(key Digest, result []byte) (err error) {
	if j.size+int64(len(result)) > Largest {
		return fmt.Errorf("%s has reached its limit of %d GiB", j.path, Largest>>30)
	}
	if j.file == nil {
		if err := os.MkdirAll(filepath.Dir(j.path), 0o777); err != nil {
			return err
		}
		if j.file, err = os.Create(j.path); err != nil {
			return err
		}
		if err := j.append(j.header()); err != nil {
			return err
		}
	}
	record := append(binary.LittleEndian.AppendUint32(key[:], uint32(len(result))), result...)
	j.places[key] = j.size
	if err := j.append(binary.LittleEndian.AppendUint32(record, crc32.ChecksumIEEE(record))); err != nil {
		return err
	}
	return j.file.Sync()
}

func (j *File) append(data []byte) error {
	n, err := j.file.WriteAt(data, j.size)
	j.size += int64(n)
	return err
}

// Close leaves the journal for the next run, or removes it if the fit is finished.
// Another fit's journal stays.
func (j *File) Close(finished bool) error {
	if j.file == nil {
		return nil
	}
	if err := j.file.Close(); err != nil || !finished {
		return err
	}
	return os.Remove(j.path)
}
