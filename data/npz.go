package data

import (
	"archive/zip"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/kernwright/kernwright/internal/format/npy"
)

// An npz is the arrays of a zip archive, by name.
type npz map[string]*zip.File

// with calls use with an array's header and body.
func (z npz) with(name string, use func(h npy.Header, body io.Reader) error) error {
	if z[name] == nil {
		return fmt.Errorf("no array is named %q; the arrays are %s", name, list(slices.Sorted(maps.Keys(z))))
	}
	f, err := z[name].Open()
	if err != nil {
		return err
	}
	defer f.Close()
	h, err := npy.ReadHeader(f)
	if err == nil && uint64(h.Bytes()) > z[name].UncompressedSize64 {
		err = fmt.Errorf("shape %v is more than the data", h.Shape)
	}
	if err != nil {
		return fmt.Errorf("array %q: %w", name, err)
	}
	return use(h, f)
}

// shaped lists the arrays whose shapes fit.
func (z npz) shaped(fits func(npy.Header) bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(z)), func(name string) bool {
		fitting := false
		err := z.with(name, func(h npy.Header, _ io.Reader) error { fitting = len(h.Shape) > 0 && fits(h); return nil })
		return err != nil || !fitting // one that cannot be read is an error only if it is asked for
	})
}

func (r *reader) readNPZ(archive *zip.Reader) error {
	z := npz{}
	for _, f := range archive.File {
		z[strings.TrimSuffix(f.Name, ".npy")] = f
	}
	if z["format"] != nil && z["shape"] != nil && z["data"] != nil {
		return r.readSciPy(z)
	}
	features, err := z.features(r.options.Array)
	if err != nil {
		return err
	}
	return z.with(features, func(h npy.Header, body io.Reader) error {
		if len(h.Shape) > 0 && !r.targetGiven {
			if err := r.takeTarget(z, features, h.Shape[0]); err != nil {
				return err
			}
		}
		return r.readArray(body, nil, h, len(h.Shape) <= 2)
	})
}

// features returns the name of the array that holds the features.
func (z npz) features(asked string) (string, error) {
	candidates := z.shaped(func(h npy.Header) bool { return h.Columns() > 1 })
	if len(candidates) == 0 {
		candidates = z.shaped(func(h npy.Header) bool { return len(h.Shape) > 1 })
	}
	switch {
	case asked != "":
		return asked, nil
	case len(candidates) == 1:
		return candidates[0], nil
	case len(z) == 1:
		return slices.Collect(maps.Keys(z))[0], nil
	}
	return "", fmt.Errorf("cannot tell which of %s holds the features; name it with --array", list(slices.Sorted(maps.Keys(z))))
}

// takeTarget finds the array that holds the target, if one does.
func (r *reader) takeTarget(z npz, features string, rows int) error {
	name := r.options.Target
	if name == "" {
		candidates := z.shaped(func(h npy.Header) bool { return h.Shape[0] == rows && h.Columns() == 1 })
		candidates = slices.DeleteFunc(candidates, func(name string) bool { return name == features })
		// As x_train goes with y_train.
		partner := slices.IndexFunc(candidates, func(name string) bool { return strings.EqualFold(name, "y"+features[min(1, len(features)):]) })
		switch {
		case len(z) == 1:
			return nil // the target is a column of the features
		case len(candidates) == 0:
			r.targetGiven = true
			r.warn("no array beside %q can be the target, which needs %d numbers or strings; convert Python objects with astype(str)", features, rows)
			return nil
		case len(candidates) > 1 && partner < 0:
			return fmt.Errorf("cannot tell which of %s holds the target; name it with --target", list(candidates))
		}
		name = candidates[max(partner, 0)]
		r.note("array %q holds the features, and %q the target", features, name)
	} else if isDigits(name) {
		return nil // a column of the features
	}
	r.options.Target = ""
	return z.with(name, func(h npy.Header, body io.Reader) error {
		target, err := whole(r.source+": array "+name, ReadOptions{}, func(t *reader) error { return t.readArray(body, nil, h, true) })
		if err != nil {
			return err
		}
		return r.setLabels(target)
	})
}
