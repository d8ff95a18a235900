//go:build !unix

package main

import "os"

// peakBytes is 0, for unknown: these systems keep no record of it.
func peakBytes(*os.ProcessState) int64 { return 0 }

func forgetPeak() {}
