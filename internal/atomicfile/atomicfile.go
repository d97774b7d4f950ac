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
// write fails or ctx ends, whatever was at path stays. A device or a pipe cannot
// be replaced, and is written directly.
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
	f, _, err := create(path)
	if err != nil {
		return describe(path, err)
	}
	return describe(path, errors.Join(f.Close(), os.Remove(f.Name())))
}

func isStream(info fs.FileInfo) bool { return !info.IsDir() && !info.Mode().IsRegular() }

// create opens the file to write, and returns the name that it is to take, if any.
func create(path string) (f *os.File, final string, err error) {
	final, mode := path, fs.FileMode(0o666)
	if info, err := os.Stat(path); err == nil {
		if info.IsDir() {
			return nil, "", errors.New("it is a folder")
		}
		if isStream(info) {
			f, err = os.OpenFile(path, os.O_WRONLY, 0)
			return f, "", err
		}
		// The new file takes the old one's permissions, and a link to it stays a link.
		if mode = info.Mode().Perm(); mode&0o222 == 0 {
			return nil, "", errors.New("the file is read-only")
		}
		if final, err = filepath.EvalSymlinks(path); err != nil {
			return nil, "", err
		}
	}
	temporary := filepath.Join(filepath.Dir(final), ".kernwright-"+rand.Text()[:10]+".tmp")
	f, err = os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	return f, final, err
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
