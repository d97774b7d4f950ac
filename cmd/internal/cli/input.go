package cli

import (
	"bytes"
	"context"
	"io"
	"os"
	"time"

	"github.com/kernwright/kernwright/cmd/internal/interrupt"
	"github.com/kernwright/kernwright/data"
	_ "github.com/kernwright/kernwright/data/parquet" // registers the format
	_ "github.com/kernwright/kernwright/data/xlsx"    // registers the format
	"github.com/kernwright/kernwright/diag"
)

// A readFunc is [data.Read], or a function like it.
type readFunc func(r io.Reader, name string, o data.ReadOptions) (*data.Dataset, error)

// read reads a DATA argument whole, and shows its notes. It returns the seconds taken too.
func (a *app) read(ctx context.Context, path string, o data.ReadOptions) (*data.Dataset, float64, error) {
	d, seconds, err := a.readWith(ctx, data.Read, path, o)
	if err == nil {
		a.tell(d.Notes()...)
	}
	return d, seconds, err
}

// readWith is [app.read] with any function, and shows no notes.
func (a *app) readWith(
	ctx context.Context, read readFunc, path string, o data.ReadOptions,
) (*data.Dataset, float64, error) {
	start := time.Now()
	var d *data.Dataset
	err := interrupt.Await(ctx, func() error {
		in, err := a.open(path) // which may wait too, on a named pipe
		if err != nil {
			return err
		}
		defer in.close()
		d, err = read(in.reader, in.name, a.withThreads(o))
		return err
	})
	if err != nil {
		return nil, 0, err
	}
	return d, time.Since(start).Seconds(), nil
}

func (a *app) withThreads(o data.ReadOptions) data.ReadOptions {
	o.Threads = int(a.threads)
	return o
}

// unusedLabels has a note if rows that are taken as unlabelled have labels, as in LIBSVM text.
func unusedLabels(d *data.Dataset) diag.Notes {
	if _, err := d.Target(); err != nil {
		return nil
	}
	return diag.Notes{diag.Notef("the labels are not among the features").At(diag.Place{File: d.Name()})}
}

// An input is an open DATA argument.
type input struct {
	reader io.Reader
	name   string
	close  func()
}

// open opens a file, or standard input for "-".
func (a *app) open(path string) (input, error) {
	if path == stdio {
		return input{reader: a.stdin, name: "stdin", close: func() {}}, nil
	}
	f, err := os.Open(path)
	if err != nil {
		return input{}, err
	}
	return input{reader: f, name: path, close: func() { f.Close() }}, nil
}

// regularFile returns the input's file and its size, or nil for a pipe or the like.
func (in input) regularFile() (*os.File, int64) {
	f, isFile := in.reader.(*os.File)
	if !isFile {
		return nil, 0
	}
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, 0
	}
	return f, info.Size()
}

// shareRead returns how much of the input has been read, or 0 if it cannot tell.
func (in input) shareRead() float64 {
	f, size := in.regularFile()
	if f == nil {
		return 0
	}
	offset, _ := f.Seek(0, io.SeekCurrent) // 0 on an error
	return float64(offset) / float64(max(size, 1))
}

// until returns a reader that ends with ctx even while it waits on a pipe, so
// that an output that is half written can be removed.
func (in input) until(ctx context.Context) io.Reader {
	if f, _ := in.regularFile(); f != nil {
		return f
	}
	r, w := io.Pipe()
	go func() {
		_, err := io.Copy(w, in.reader)
		w.CloseWithError(err)
	}()
	context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	return r
}

// rereadable returns a function that gives the input from its start, as often as
// it is called. A pipe's bytes are held in memory, and a file's stay where they are.
func (in input) rereadable() (rewound func() io.Reader, err error) {
	f, _ := in.regularFile()
	if f == nil {
		held, err := io.ReadAll(in.reader)
		return func() io.Reader { return bytes.NewReader(held) }, err
	}
	start, err := f.Seek(0, io.SeekCurrent)
	return func() io.Reader {
		_, _ = f.Seek(start, io.SeekStart) // the file has just allowed a seek
		return f
	}, err
}
