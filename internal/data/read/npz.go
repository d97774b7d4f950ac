package read

import (
	"archive/zip"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/format/decimal"
	"github.com/kernwright/kernwright/internal/format/npy"
	"github.com/kernwright/kernwright/internal/format/unpack"
	"github.com/kernwright/kernwright/internal/quote"
)

// readNPZ reads NumPy's arrays from a zip file of the given size.
func (r *reader) readNPZ(file *zip.Reader, size int64) error {
	archive := npy.NewArchive(file, size, unpack.Limit(size))
	if archive.Has("format") && archive.Has("shape") && archive.Has("data") {
		return r.readSciPy(archive, unpackedSize(file))
	}
	features, err := featuresIn(archive, r.options.Array)
	if err != nil {
		return err
	}
	header, body, err := openArray(archive, features)
	if err != nil {
		return err
	}
	defer body.Close()
	if len(header.Shape) > 0 && !r.shared.TargetGiven {
		if err := r.readTargetArray(archive, features, header.Shape[0]); err != nil {
			return err
		}
	}
	return r.readArray(numpyArray(header, body))
}

func openArray(archive *npy.Archive, name string) (npy.Header, io.ReadCloser, error) {
	if !archive.Has(name) {
		return npy.Header{}, nil, fmt.Errorf("no array is named %q; the arrays are %s",
			name, quote.List(archive.Names()))
	}
	header, body, err := archive.Open(name)
	if err != nil {
		return npy.Header{}, nil, fmt.Errorf("array %w", err)
	}
	return header, body, nil
}

// arraysWhose lists the arrays, of one dimension or more, whose headers pass a test.
func arraysWhose(archive *npy.Archive, passes func(npy.Header) bool) []string {
	var names []string
	for _, name := range archive.Names() {
		header, body, err := archive.Open(name)
		if err != nil {
			continue // it is an error only if it is asked for
		}
		body.Close()
		if len(header.Shape) > 0 && passes(header) {
			names = append(names, name)
		}
	}
	return names
}

// featuresIn returns the name of the array that holds the features.
func featuresIn(archive *npy.Archive, asked string) (string, error) {
	if asked != "" {
		return asked, nil
	}
	names := archive.Names()
	if len(names) == 1 {
		return names[0], nil
	}
	candidates := arraysWhose(archive, func(h npy.Header) bool { return h.Columns() > 1 })
	if len(candidates) == 0 {
		candidates = arraysWhose(archive, func(h npy.Header) bool { return len(h.Shape) > 1 })
	}
	if len(candidates) != 1 {
		return "", diag.Errorf("cannot tell which of %s holds the features", quote.List(names)).
			Advise("name it with %v", diag.Array)
	}
	return candidates[0], nil
}

// readTargetArray takes the target from an array of its own, unless it is a column of the features.
func (r *reader) readTargetArray(archive *npy.Archive, features string, rows int) error {
	name := r.options.Target
	if decimal.IsDigits(name) || name == "" && len(archive.Names()) == 1 {
		return nil
	}
	if name == "" {
		var err error
		name, err = targetIn(archive, features, rows)
		if err != nil {
			return err
		}
		if name == "" {
			r.shared.TargetGiven = true
			r.note(diag.Warnf("no array beside %q can be the target, which needs %d numbers or strings",
				features, rows).Advise("convert Python objects with astype(str)"))
			return nil
		}
		r.note(diag.Notef("array %q holds the features, and %q the target", features, name))
	}
	r.options.Target = ""

	header, body, err := openArray(archive, name)
	if err != nil {
		return err
	}
	defer body.Close()
	inner := newReader(r.shared.Source+": array "+name, Options{})
	target, err := inner.all(func() error { return inner.readArray(array{header: header, body: body, asTable: true}) })
	if err != nil {
		return err
	}
	return r.setLabels(target)
}

// targetIn guesses which array holds the target of so many rows. It returns "" if none can.
func targetIn(archive *npy.Archive, features string, rows int) (string, error) {
	candidates := arraysWhose(archive, func(h npy.Header) bool { return h.Shape[0] == rows && h.Columns() == 1 })
	candidates = slices.DeleteFunc(candidates, func(name string) bool { return name == features })
	partner := "y" + features[min(1, len(features)):] // as y_train goes with x_train
	for _, name := range candidates {
		if len(candidates) == 1 || strings.EqualFold(name, partner) {
			return name, nil
		}
	}
	if len(candidates) == 0 {
		return "", nil
	}
	return "", diag.Errorf("cannot tell which of %s holds the target", quote.List(candidates)).
		Advise("name it with %v", diag.Target)
}
