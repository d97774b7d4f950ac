package atomicfile

import (
	"errors"
	"io/fs"
	"os"
)

const (
	newFileMode fs.FileMode = 0o666

	ownerBits fs.FileMode = 0o700
	groupBits fs.FileMode = 0o070
	otherBits fs.FileMode = 0o007
	readBits  fs.FileMode = 0o444
	writeBits fs.FileMode = 0o222
)

// UmaskOf returns the permissions to withhold from whatever is made of a file, so
// that nobody can read it who cannot read the file. A pipe or the like has none.
func UmaskOf(input fs.FileInfo) fs.FileMode {
	readers := input.Mode() & readBits
	switch {
	case !input.Mode().IsRegular(), readers&otherBits != 0:
		return 0
	case readers&groupBits != 0 && hasOurGroup(input):
		return otherBits
	}
	return groupBits | otherBits
}

// create makes a new file. If it is to replace an old one, it takes that one's group and permissions.
func create(name string, old fs.FileInfo, umask fs.FileMode) (*os.File, error) {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	if old == nil {
		return os.OpenFile(name, flags, newFileMode&^umask)
	}
	mode := old.Mode().Perm() &^ umask
	if mode&writeBits == 0 {
		return nil, errors.New("the file is read-only")
	}
	file, err := os.OpenFile(name, flags, mode&ownerBits)
	if err != nil {
		return nil, err
	}
	if !takeGroup(file, old) && mode&otherBits == 0 {
		mode &^= groupBits // which were meant for other people
	}
	_ = file.Chmod(mode) // past the process's umask; some file systems have no permissions
	return file, nil
}
