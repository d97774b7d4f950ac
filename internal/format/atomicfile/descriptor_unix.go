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
	original, named := descriptorOf(path)
	if !named {
		return nil, nil
	}
	descriptor, err := syscall.Dup(original)
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(descriptor)
	return os.NewFile(uintptr(descriptor), path), nil
}

func descriptorOf(path string) (descriptor int, named bool) {
	folder, name := filepath.Split(path)
	descriptor, err := strconv.Atoi(name)
	if err != nil {
		return 0, false
	}
	descriptors, err := filepath.EvalSymlinks("/dev/fd")
	if err != nil {
		return 0, false
	}
	folder, err = filepath.EvalSymlinks(folder)
	return descriptor, err == nil && folder == descriptors
}
