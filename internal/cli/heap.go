package cli

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/tenmix/tenmix/internal/memory"
)

// ballast is never touched, and so never resident. It spaces a small job's collections.
var ballast []byte

// prepareHeap suits the collector to a heap of a few large arrays without
// pointers: collecting early costs little, and keeps the peak near what is live.
func prepareHeap() {
	percent := debug.SetGCPercent(-1)
	if os.Getenv("GOGC") == "" {
		percent = 25
	}
	// Page faults are a quarter of a small job's time. This array is freed at once,
	// and leaves the addresses that the job will use marked for huge pages.
	memory.Make[float64](5 << 20)
	ballast = make([]byte, 128<<20)
	runtime.GC()
	runtime.KeepAlive(ballast)
	debug.SetGCPercent(percent)
}
