// Package atomicfile writes files that appear whole or not at all.
//
// A file is written under a temporary name, and then renamed. A link stays, and its
// target is written. A device, a pipe or an open descriptor such as /dev/fd/1 cannot
// be replaced, and is written directly.
package atomicfile

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
)

// A File is a path, and the function that writes its content.
type File struct {
	Path  string
	Write func(io.Writer) error
}

// Options say how files are written. The zero value is a good default.
type Options struct {
	// Umask has permissions that no file gets, as from [UmaskOf]. Apart from them,
	// a file that is replaced keeps its own.
	Umask fs.FileMode
	// Unsynced skips the wait for the disk, which can be most of a short program's
	// time. The files are still safe from all but a crash of the system.
	Unsynced bool
}

// Write writes one file with the default options.
func Write(ctx context.Context, path string, write func(io.Writer) error) error {
	return Options{}.Write(ctx, File{Path: path, Write: write})
}

// Write writes every file before it renames any. So if one cannot be written, or
// ctx ends, whatever was at each path stays.
func (o Options) Write(ctx context.Context, files ...File) error {
	var drafts []*draft
	defer func() {
		for _, d := range drafts {
			d.discard()
		}
	}()
	for _, file := range files {
		d, err := openDraft(ctx, file.Path, o.Umask)
		if err != nil {
			return err
		}
		drafts = append(drafts, d)
		if err := d.fill(ctx, file.Write, !o.Unsynced); err != nil {
			return err
		}
	}
	return publish(ctx, drafts)
}

// publish gives finished drafts their names. If one cannot have its name, it and
// those after it stay where they are, since they may have taken hours to compute.
func publish(ctx context.Context, drafts []*draft) error {
	for _, d := range drafts {
		d.stopWatching()
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	for i, d := range drafts {
		if err := d.rename(); err != nil {
			errs := []error{err}
			for _, unpublished := range drafts[i:] {
				errs = append(errs, unpublished.keep())
			}
			return errors.Join(errs...)
		}
	}
	return nil
}

// Check reports whether a file could be written, so that long work can fail early.
func Check(path string) error {
	if info, err := os.Stat(path); err == nil && isStream(info) {
		return nil // opening a pipe would wait for its reader, and closing it would end that
	}
	d, err := openDraft(context.Background(), path, 0)
	if err != nil {
		return err
	}
	defer d.discard()
	return describe(path, d.file.Close())
}
