//go:build unix

package kernel

import (
	"os"

	"golang.org/x/sys/unix"
)

// guarded returns size bytes, a whole number of pages, that are followed by a forbidden page.
func guarded(size int) []byte {
	block, err := unix.Mmap(-1, 0, size+os.Getpagesize(), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err == nil {
		err = unix.Mprotect(block[size:], unix.PROT_NONE)
	}
	if err != nil {
		panic(err)
	}
	return block[:size]
}
