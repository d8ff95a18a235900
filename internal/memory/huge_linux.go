package memory

import "golang.org/x/sys/unix"

// adviseHuge is advice only, so a refusal changes nothing but speed.
func adviseHuge(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }
