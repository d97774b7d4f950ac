//go:build !purego

package simd

// assembly lists NEON, which every arm64 processor that Go runs on has.
func assembly() []ISA { return []ISA{{"neon", opsNEONSingle(), opsNEONDouble()}} }
