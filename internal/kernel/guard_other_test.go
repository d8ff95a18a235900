//go:build !unix

package kernel

// guarded returns ordinary memory: only on Unix do the tests forbid the next page.
func guarded(size int) []byte { return make([]byte, size) }
