// Package memory refuses work that would not fit, before the system kills it.
package memory

import (
	"fmt"
	"runtime/debug"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// A Budget is the bytes that a job may take. Zero stands for the memory of the
// machine, or the limit of the container or GOMEMLIMIT if that is lower.
type Budget int64

// Check fails if what needs more bytes than the budget has.
func (b Budget) Check(bytes float64, what string) error {
	const trifle = 32 << 20 // not worth asking the system about
	if b == 0 {
		if bytes < trifle {
			return nil
		}
		b = installed()
	}
	if bytes <= float64(b) {
		return nil
	}
	return fmt.Errorf("%s would need %s of memory, and there is %s", what, Size(bytes), Size(float64(b)))
}

var installed = sync.OnceValue(func() Budget {
	least := uint64(debug.SetMemoryLimit(-1))
	for _, ask := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if bytes, err := ask(); err == nil {
			least = min(least, bytes)
		}
	}
	return Budget(least)
})

// Size writes a number of bytes for a person to read.
func Size(bytes float64) string {
	units := []string{"bytes", "kB", "MB", "GB", "TB", "PB"}
	for bytes >= 999.5 && len(units) > 1 {
		bytes, units = bytes/1000, units[1:]
	}
	if bytes >= 999.5 {
		return fmt.Sprintf("%.0f %s", bytes, units[0])
	}
	return fmt.Sprintf("%.3g %s", bytes, units[0])
}
