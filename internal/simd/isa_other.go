//go:build !amd64 || purego

package simd

func assembly() []ISA { return nil }
