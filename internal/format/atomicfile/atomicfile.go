// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/kernwright/kernwright/diag"
)

// Write writes a file under a temporary name and then renames it to path. If
// write fails or ctx ends, whatever was at path stays. A link stays, and its target
// is written. A device, a pipe or an open descriptor such as /dev/fd/1 cannot be
// replaced, and is written directly.
func Write(ctx context.Context, path string, write func(io.Writer) error) error {
	return writeFile(ctx, path, write, true)
}

// WriteUnsynced is Write without the wait for the disk, which can be most of a
// short program's time. The file is still safe from all but a crash of the system.
func WriteUnsynced(ctx context.Context, path string, write func(io.Writer) error) error {
	return writeFile(ctx, path, write, false)
}

const bufferBytes = 1 << 16

func writeFile(ctx context.Context, path string, write func(io.Writer) error, sync bool) error {
	d, err := open(path)
	if err != nil {
		return describe(path, err)
	}
	if d.isTemporary() {
		// The process may exit soon after ctx ends, with a write or Sync still blocked.
		remove := func() { _ = os.Remove(d.file.Name()) } // after the rename, there is nothing to remove
		stop := context.AfterFunc(ctx, remove)
		defer remove()
		defer stop()
	}

	buffered := bufio.NewWriterSize(output{ctx: ctx, file: d.file, path: path}, bufferBytes)
	err = write(buffered)
	if err == nil {
		err = buffered.Flush()
	}
	if err == nil && sync && d.isTemporary() {
		err = describe(path, d.file.Sync())
	}
	closeError := describe(path, d.file.Close())
	err = cmp.Or(err, closeError, ctx.Err())
	if err != nil || !d.isTemporary() {
		return err
	}
	return describe(path, os.Rename(d.file.Name(), d.finalName))
}

// Check reports whether Write could start, so that long work can fail early.
func Check(path string) error {
	if info, err := os.Stat(path); err == nil && isStream(info) {
		return nil // opening a pipe would wait for its reader, and closing it would end that
	}
	d, err := open(path)
	if err != nil {
		return describe(path, err)
	}
	err = d.file.Close()
	if d.isTemporary() {
		err = errors.Join(err, os.Remove(d.file.Name()))
	}
	return describe(path, err)
}

func isStream(info fs.FileInfo) bool { return !info.IsDir() && !info.Mode().IsRegular() }

// A destination is an open file to write.
type destination struct {
	file *os.File
	// finalName is the name that a temporary file is to take.
	finalName string
}

func (d destination) isTemporary() bool { return d.finalName != "" }

// open opens a stream or a descriptor as it is, and otherwise a temporary file beside the final one.
func open(path string) (destination, error) {
	const newFileMode, writeBits, randomLetters = 0o666, 0o222, 10
	mode := fs.FileMode(newFileMode)
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil: // such as a link that the system will not follow
		return destination{}, err
	case info.IsDir():
		return destination{}, errors.New("it is a folder")
	case isStream(info):
		stream, err := os.OpenFile(path, os.O_WRONLY, 0)
		return destination{file: stream}, err
	default:
		mode = info.Mode().Perm() // which the new file takes
	}

	descriptor, finalName, err := followLinks(path)
	if descriptor != nil || err != nil {
		return destination{file: descriptor}, err
	}
	if mode&writeBits == 0 {
		return destination{}, errors.New("the file is read-only")
	}
	folder, _ := filepath.Split(finalName)
	name := folder + ".kernwright-" + rand.Text()[:randomLetters] + ".tmp"
	temporary, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	return destination{file: temporary, finalName: finalName}, err
}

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

// describe names the user's path in place of the temporary one.
func describe(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return diag.Errorf("cannot write: %w", err).At(diag.Place{File: path})
}

// An output stops with its context, and names its path in errors.
type output struct {
	ctx  context.Context
	file *os.File
	path string
}

func (o output) Write(p []byte) (int, error) {
	if err := o.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := o.file.Write(p)
	return n, describe(o.path, err)
}
