package memory

import "golang.org/x/sys/unix"

// adviseHuge is only advice, so a refusal does no harm.
func adviseHuge(block []byte) { _ = unix.Madvise(block, unix.MADV_HUGEPAGE) }
