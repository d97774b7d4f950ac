//go:build unix

package atomicfile

import (
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

// openDescriptor returns a copy of the descriptor that a path such as /dev/fd/1
// names, or nil for any other path. The copy shares the original's position, which
// on Linux a file opened by that path does not.
func openDescriptor(path string) (*os.File, error) {
	folder, name := filepath.Split(path)
	descriptor, err := strconv.Atoi(name)
	if err != nil || !holdsDescriptors(folder) {
		return nil, nil
	}
	if descriptor, err = syscall.Dup(descriptor); err != nil {
		return nil, err
	}
	syscall.CloseOnExec(descriptor)
	return os.NewFile(uintptr(descriptor), path), nil
}

func holdsDescriptors(folder string) bool {
	own, errOwn := filepath.EvalSymlinks("/dev/fd")
	folder, err := filepath.EvalSymlinks(folder)
	return errOwn == nil && err == nil && folder == own
}
