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

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/kernwright/kernwright/diag"
)

const (
	bufferBytes   = 1 << 16
	randomLetters = 10 // in a temporary name
)

// A draft is a file on its way to a path.
type draft struct {
	path string // as the user gave it
	file *os.File
	// finalName is the name that the file is to take. It is empty unless the file is temporary.
	finalName string
	// stopWatching keeps the end of the context from removing the file.
	stopWatching func() bool
}

// openDraft opens a stream or a descriptor as it is, and otherwise a temporary file beside the final one.
func openDraft(ctx context.Context, path string, umask fs.FileMode) (*draft, error) {
	file, finalName, err := open(path, umask)
	if err != nil {
		return nil, describe(path, err)
	}
	d := &draft{path: path, file: file, finalName: finalName}
	// The process may exit soon after ctx ends, with a write or Sync still blocked.
	d.stopWatching = context.AfterFunc(ctx, func() {
		if finalName != "" {
			_ = os.Remove(file.Name()) // discard tries again
		}
	})
	return d, nil
}

func open(path string, umask fs.FileMode) (file *os.File, finalName string, err error) {
	old, err := os.Stat(path)
	switch {
	case path == "":
		return nil, "", errors.New("the file's name is empty")
	case errors.Is(err, fs.ErrNotExist):
	case err != nil: // such as a link that the system will not follow
		return nil, "", err
	case old.IsDir():
		return nil, "", errors.New("it is a folder")
	case isStream(old):
		file, err = os.OpenFile(path, os.O_WRONLY, 0)
		return file, "", err
	}

	file, finalName, err = followLinks(path)
	if file != nil || err != nil {
		return file, "", err
	}
	folder, _ := filepath.Split(finalName)
	file, err = create(folder+".kernwright-"+rand.Text()[:randomLetters]+".tmp", old, umask)
	return file, finalName, err
}

func isStream(info fs.FileInfo) bool { return !info.IsDir() && !info.Mode().IsRegular() }

func (d *draft) isTemporary() bool { return d.finalName != "" }

// fill writes the content, and closes the file.
func (d *draft) fill(ctx context.Context, write func(io.Writer) error, sync bool) error {
	buffered := bufio.NewWriterSize(output{ctx: ctx, file: d.file, path: d.path}, bufferBytes)
	err := write(buffered)
	if err == nil {
		err = buffered.Flush()
	}
	if err == nil && sync && d.isTemporary() {
		err = describe(d.path, d.file.Sync())
	}
	closeError := describe(d.path, d.file.Close())
	return cmp.Or(err, closeError)
}

// rename gives a temporary file its name. On Windows it tries for two seconds, as a
// file cannot be replaced there while a program such as a virus scanner has it open.
func (d *draft) rename() error {
	if !d.isTemporary() {
		return nil
	}
	if err := robustio.Rename(d.file.Name(), d.finalName); err != nil {
		return describe(d.path, err)
	}
	d.finalName = ""
	return nil
}

// keep leaves a temporary file under its own name, which the error gives.
func (d *draft) keep() error {
	if !d.isTemporary() {
		return nil
	}
	d.finalName = ""
	return diag.Errorf("the new content is kept in %s", d.file.Name()).
		At(diag.Place{File: d.path}).
		Advise("rename that once nothing holds this file open")
}

// discard removes a file that is still temporary.
func (d *draft) discard() {
	d.stopWatching()
	if d.isTemporary() {
		_ = os.Remove(d.file.Name()) // the end of the context may have removed it
	}
}

// describe names the user's path in place of the temporary one.
func describe(path string, err error) error {
	if err == nil {
		return nil
	}
	if systemError := errors.Unwrap(err); systemError != nil {
		err = systemError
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
