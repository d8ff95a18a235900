//go:build !amd64 || purego

package kernel

func widest() *loops { return nil }
