//go:build !purego

package simd

import "golang.org/x/sys/cpu"

// assembly lists the vector instruction sets that the processor has.
func assembly() []ISA {
	var found []ISA
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL {
		single := opsAVX512Single()
		if !cpu.X86.HasAVX512VNNI {
			single.grouped[Paired], single.single[Paired] = nil, nil
			single.dots.grouped[Paired], single.dots.single[Paired] = nil, nil
		}
		found = append(found, ISA{"avx512", single, opsAVX512Double()})
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		found = append(found, ISA{"avx2", opsAVX2Single(), opsAVX2Double()})
	}
	return found
}
