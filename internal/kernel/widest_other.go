//go:build !(amd64 || arm64) || purego

package kernel

func widest() *loops { return nil }
