//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"syscall"
)

// hasOurGroup reports whether a file has the group that this process gives to new files.
func hasOurGroup(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Gid) == os.Getegid()
}

// takeGroup gives a file the group of another, and reports whether it could.
func takeGroup(file *os.File, other fs.FileInfo) bool {
	const sameOwner = -1
	stat, ok := other.Sys().(*syscall.Stat_t)
	return ok && file.Chown(sameOwner, int(stat.Gid)) == nil
}
