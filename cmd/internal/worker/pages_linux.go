package worker

import "golang.org/x/sys/unix"

// preferHugePages spares a large array most of its page faults, which take longer than the pipe.
func preferHugePages(memory []byte) {
	const worthwhile = 4 << 20
	if len(memory) >= worthwhile {
		_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // only a hint
	}
}
