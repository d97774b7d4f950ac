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
	"github.com/kernwright/kernwright/internal/pattern"
	"github.com/kernwright/kernwright/internal/quote"
)

var targetName = pattern.Lazy{Expr: `(?i)^(y|labels?|targets?)$`}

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

// arraysWhose lists the arrays whose headers pass a test.
func arraysWhose(archive *npy.Archive, passes func(npy.Header) bool) []string {
	var names []string
	for _, name := range archive.Names() {
		header, body, err := archive.Open(name)
		if err != nil {
			continue // it is an error only if it is asked for
		}
		body.Close()
		if passes(header) {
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
	candidates = slices.DeleteFunc(candidates, targetName.Match)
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
	r.options.Target = ""
	if name != "" {
		return r.readLabelArray(archive, name)
	}
	name, err := targetIn(archive, features, rows)
	if err == nil {
		err = r.readLabelArray(archive, name)
	}
	if err != nil { // which does not matter to a prediction
		r.shared.TargetGiven = true
		r.shared.TargetError = diag.Locate(err, r.shared.FilePlace())
		return nil
	}
	r.note(diag.Notef("array %q holds the features, and %q the target", features, name))
	return nil
}

func (r *reader) readLabelArray(archive *npy.Archive, name string) error {
	header, body, err := openArray(archive, name)
	if err != nil {
		return err
	}
	defer body.Close()
	if header.Columns() > 1 {
		return diag.Errorf("array %q has %d columns, but a target has one", name, header.Columns()).
			Advise("if it is one-hot, save %s.argmax(axis=1)", name)
	}
	inner := newReader(r.shared.Source+": array "+name, Options{})
	inner.isLabelFile = true
	target, err := inner.all(func() error { return inner.readArray(array{header: header, body: body, asTable: true}) })
	if err != nil {
		return err
	}
	return r.setLabels(target)
}

// targetIn guesses which array holds the target of so many rows: the one that is
// named as such, or else the only other one that is, or may be, as long.
func targetIn(archive *npy.Archive, features string, rows int) (string, error) {
	partner := "y" + features[min(1, len(features)):] // as y_train goes with x_train
	others := slices.DeleteFunc(archive.Names(), func(name string) bool { return name == features })
	if at := slices.IndexFunc(others, func(name string) bool { return strings.EqualFold(name, partner) }); at >= 0 {
		return others[at], nil
	}
	otherLength := arraysWhose(archive, func(h npy.Header) bool { return len(h.Shape) == 0 || h.Shape[0] != rows })
	candidates := slices.DeleteFunc(others, func(name string) bool { return slices.Contains(otherLength, name) })
	if at := slices.IndexFunc(candidates, targetName.Match); at >= 0 {
		return candidates[at], nil
	}
	switch len(candidates) {
	case 0:
		return "", diag.Errorf("no array beside %q has its %d rows, to be the target", features, rows).
			Advise("give one with %v", diag.Labels)
	case 1:
		return candidates[0], nil
	default:
		return "", diag.Errorf("cannot tell which of %s holds the target", quote.List(candidates)).
			Advise("name it with %v", diag.Target)
	}
}
