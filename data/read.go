package data

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/format/tabular"
	"github.com/kernwright/kernwright/internal/machine"
)

// ReadFile reads the file at path, as [Read] does.
func ReadFile(path string, options ReadOptions) (*Dataset, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return Read(f, path, options)
}

// Read reads a delimited table, LIBSVM text, IDX, NumPy's .npy and .npz, or
// CIFAR-10's binary batches, and Parquet and Excel files if their packages are
// imported. It tells them apart by content, and undoes gzip, bzip2, xz and zstd.
// Messages call the source by name.
func Read(r io.Reader, name string, options ReadOptions) (*Dataset, error) {
	return whole(name, options, func(dst *reader) error { return dst.read(r) })
}

// batchBytes is about the memory that one batch takes.
const batchBytes = 16 << 20

// Batches reads as [Read] does, but yields the rows in order, some megabytes at
// a time, so that a file need not fit in memory. It yields nothing after an error.
func Batches(r io.Reader, name string, options ReadOptions) iter.Seq2[*Dataset, error] {
	return func(yield func(*Dataset, error) bool) {
		stopped := errors.New("stopped")
		err := collect(name, options, batchBytes, func(dst *reader) error { return dst.read(r) }, func(d *Dataset) error {
			if !yield(d, nil) {
				return stopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, stopped) {
			yield(nil, err)
		}
	}
}

// whole collects all that read emits in one dataset.
func whole(name string, options ReadOptions, read func(*reader) error) (d *Dataset, err error) {
	err = collect(name, options, 0, read, func(all *Dataset) error { d = all; return nil })
	if err != nil {
		return nil, err
	}
	return d, nil
}

// A reader gathers the pieces of a file into datasets.
type reader struct {
	// Dataset is what the batches have in common. A format fills it in before
	// it emits a piece.
	Dataset
	labels labelFile

	pieces []piece
	bytes  int64 // in pieces
	limit  int64 // on bytes in a batch; 0 for one batch
	done   int   // rows in earlier batches
	yield  func(*Dataset) error
}

func collect(name string, options ReadOptions, limit int64, read func(*reader) error, yield func(*Dataset) error) (err error) {
	if err := options.Check(); err != nil {
		return err
	}
	r := &reader{Dataset: Dataset{source: name, options: options, firstIndex: 1, targetGiven: options.NoTarget}, limit: limit, yield: yield}
	if err := r.readLabels(); err != nil {
		return err
	}
	if err = read(r); err == nil {
		err = r.flush(true)
	}
	if _, placed := errors.AsType[*diag.Error](err); err != nil && !placed {
		return r.errorf("%w", explain(err))
	}
	return err
}

// explain rewords the error of a stream that ends too soon.
func explain(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the file is cut short: %w", err)
	}
	return err
}

// read hands a file to the reader of its format.
func (r *reader) read(source io.Reader) error {
	in, err := decompress(source)
	if err != nil {
		return err
	}
	starts := func(magic string) bool { return bytes.HasPrefix(in.head, []byte(magic)) }
	switch {
	case starts("PK\x03\x04"):
		return r.readArchive(in)
	case r.options.Sheet != "" || r.options.Array != "":
		return errors.New("--sheet is for Excel workbooks and --array for .npz files, and this is neither")
	case starts("PAR1\x15") || starts("PAR1") && bytes.IndexByte(in.head, 0) >= 0:
		return r.readRegistered(in, "parquet", tabular.Parquet)
	case starts("\x93NUMPY"):
		return r.readNPY(in)
	case isIDX(in.head):
		return r.readIDX(in)
	case isCIFAR(in):
		return r.readCIFAR(in)
	}
	if in, err = decodeText(in); err != nil {
		return err
	}
	if r.options.LIBSVM || r.options.Delimiter == 0 && isLIBSVM(in.head) {
		return r.readLIBSVM(in)
	}
	return r.readTable(in)
}

// emit takes the next rows of the file.
func (r *reader) emit(p piece) error {
	if p.rows == 0 {
		return nil
	}
	// A batch ends only when more rows follow, so the last one is known as such.
	if r.limit > 0 && r.bytes >= r.limit {
		if err := r.flush(false); err != nil {
			return err
		}
	}
	r.pieces, r.bytes = append(r.pieces, p), r.bytes+p.bytes()
	return r.checkMemory(float64(r.bytes))
}

// checkMemory refuses to hold more than the machine has.
func (r *reader) checkMemory(bytes float64) error {
	if bytes < batchBytes {
		return nil // asking would take longer than reading
	}
	if have := float64(machine.Memory()); bytes > have {
		return r.errorf("the rows need %.3g GB or more, and this machine has %.3g GB", bytes/1e9, have/1e9)
	}
	return nil
}

// flush yields the pieces so far as a dataset.
func (r *reader) flush(last bool) error {
	if len(r.pieces) == 0 {
		return r.errorf("no rows of data")
	}
	if r.columns == nil && r.options.namesColumns() {
		return r.errorf("this format has no columns to choose from, so --target, --ignore, --keep, --categorical, --weight-column and --missing do not apply")
	}
	d, err := r.assemble()
	if err != nil {
		return err
	}
	if err := r.attachLabels(d, last); err != nil {
		return err
	}
	r.pieces, r.bytes, r.done = nil, 0, r.done+d.rows
	if err := d.checkWeights(); err != nil {
		return err
	}
	return r.yield(d)
}
