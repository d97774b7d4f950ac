// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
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

func writeFile(ctx context.Context, path string, write func(io.Writer) error, sync bool) error {
	f, final, err := create(path)
	if err != nil {
		return describe(path, err)
	}
	if final != "" {
		// The process may exit soon after ctx ends, with a write or Sync still blocked.
		remove := func() { _ = os.Remove(f.Name()) } // after the rename, there is nothing to remove
		defer remove()
		defer context.AfterFunc(ctx, remove)()
	}
	buffered := bufio.NewWriterSize(output{ctx, f, path}, 1<<16)
	if err = write(buffered); err == nil {
		err = buffered.Flush()
	}
	if err == nil && final != "" && sync {
		err = describe(path, f.Sync())
	}
	if err = cmp.Or(err, describe(path, f.Close()), ctx.Err()); err != nil || final == "" {
		return err
	}
	return describe(path, os.Rename(f.Name(), final))
}

// Check reports whether Write could start, so that long work can fail early.
func Check(path string) error {
	if info, err := os.Stat(path); err == nil && isStream(info) {
		return nil // opening a pipe would wait for its reader, and closing it would end that
	}
	f, final, err := create(path)
	if err != nil {
		return describe(path, err)
	}
	if final == "" {
		return describe(path, f.Close())
	}
	return describe(path, errors.Join(f.Close(), os.Remove(f.Name())))
}

func isStream(info fs.FileInfo) bool { return !info.IsDir() && !info.Mode().IsRegular() }

// create opens the file to write, and returns the name that it is to take, if any.
func create(path string) (f *os.File, final string, err error) {
	mode := fs.FileMode(0o666)
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil: // such as a link that the system will not follow
		return nil, "", err
	case info.IsDir():
		return nil, "", errors.New("it is a folder")
	case isStream(info):
		f, err = os.OpenFile(path, os.O_WRONLY, 0)
		return f, "", err
	default:
		mode = info.Mode().Perm() // which the new file takes
	}
	if f, final, err = follow(path); f != nil || err != nil {
		return f, "", err
	}
	if mode&0o222 == 0 {
		return nil, "", errors.New("the file is read-only")
	}
	folder, _ := filepath.Split(final)
	f, err = os.OpenFile(folder+".kernwright-"+rand.Text()[:10]+".tmp", os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	return f, final, err
}

// follow goes along links to an open descriptor, or else to a name that need not
// exist. It never cleans a path, which would misread ".." after a linked folder.
func follow(path string) (descriptor *os.File, final string, err error) {
	const mostLinks = 255
	for range mostLinks {
		if descriptor, err = openDescriptor(path); descriptor != nil || err != nil {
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
	if folder, _ := filepath.Split(path); !filepath.IsAbs(target) {
		target = folder + target
	}
	return target, err == nil
}

// describe names the user's path in place of the temporary one.
func describe(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("%s: cannot write: %w", path, err)
}

// An output stops with its context, and names its path in errors.
type output struct {
	ctx  context.Context
	f    *os.File
	path string
}

func (o output) Write(p []byte) (int, error) {
	if err := o.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := o.f.Write(p)
	return n, describe(o.path, err)
}
