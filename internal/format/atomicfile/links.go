package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
)

// followLinks goes along links to an open descriptor, or else to a name that need not
// exist. It never cleans a path, which would misread ".." after a linked folder.
func followLinks(path string) (descriptor *os.File, finalName string, err error) {
	const mostLinks = 255
	for range mostLinks {
		descriptor, err = openDescriptor(path)
		if descriptor != nil || err != nil {
			return descriptor, "", err
		}
		target, isLink := readLink(path)
		if !isLink {
			return nil, path, nil
		}
		path = target
	}
	return nil, "", errors.New("too many links")
}

func readLink(path string) (target string, isLink bool) {
	target, err := os.Readlink(path)
	if err != nil {
		return "", false
	}
	if filepath.IsAbs(target) {
		return target, true
	}
	folder, _ := filepath.Split(path)
	return folder + target, true
}
