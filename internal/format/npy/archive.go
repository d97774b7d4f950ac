package npy

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
)

// An Archive is the arrays of a zip file, as numpy.savez writes them.
type Archive struct {
	files       map[string]*zip.File // by name, less ".npy"
	size, limit int64
}

// NewArchive returns the arrays of a zip file of the given size. It refuses to
// read one that unpacks to more than limit bytes.
func NewArchive(z *zip.Reader, size, limit int64) *Archive {
	files := map[string]*zip.File{}
	for _, f := range z.File {
		files[strings.TrimSuffix(f.Name, ".npy")] = f
	}
	return &Archive{files: files, size: size, limit: limit}
}

// Has reports whether there is an array with the name.
func (a *Archive) Has(name string) bool { return a.files[name] != nil }

// Names returns the names of the arrays, sorted.
func (a *Archive) Names() []string { return slices.Sorted(maps.Keys(a.files)) }

// Open returns an array's header, and its body, which the caller must close.
func (a *Archive) Open(name string) (Header, io.ReadCloser, error) {
	f := a.files[name]
	if f == nil {
		return Header{}, nil, fmt.Errorf("%s: the array is missing", name)
	}
	body, err := f.Open()
	if err != nil {
		return Header{}, nil, fmt.Errorf("%s: %w", name, err)
	}
	h, err := ReadHeader(body)
	switch {
	case err != nil:
	case uint64(h.Bytes()) > f.UncompressedSize64:
		err = h.errCutShort()
	case int64(h.Bytes()) > a.limit:
		err = fmt.Errorf("shape %v unpacks to more than the limit of %d bytes", h.Shape, a.limit)
	}
	if err != nil {
		body.Close()
		return Header{}, nil, fmt.Errorf("%s: %w", name, err)
	}
	return h, body, nil
}

// Numbers returns an array of numbers of any type, in row-major order. They need not be finite.
func (a *Archive) Numbers(name string) (values []float64, shape []int, err error) {
	return readAll(a, name, func(values []float64, h Header, raw []byte) ([]float64, error) {
		if !h.IsNumeric() {
			return nil, errStrings
		}
		return h.AppendNumbers(values, raw), nil
	})
}

var errStrings = errors.New("holds strings, where numbers are needed")

// Strings returns an array of strings.
func (a *Archive) Strings(name string) ([]string, error) {
	texts, _, err := readAll(a, name, func(texts []string, h Header, raw []byte) ([]string, error) {
		if !h.IsText() {
			return nil, errors.New("holds numbers, where strings are needed")
		}
		for element := range slices.Chunk(raw, h.Size) {
			texts = append(texts, h.Text(element))
		}
		return texts, nil
	})
	return texts, err
}

// Indices returns an array of whole numbers of any type, from 0 to the largest int32.
func (a *Archive) Indices(name string) ([]int32, error) {
	return readWhole[int32](a, name, math.MaxInt32)
}

// A CSR is a matrix in SciPy's compressed sparse row form. Row i has the entries
// Start[i] up to Start[i+1] of Index and Values.
type CSR struct {
	Start  []int
	Index  []int32
	Values []float64
}

// CSR reads the arrays whose names are the prefix and then data, indices and
// indptr. It checks that they fit together, but not the order within a row.
func (a *Archive) CSR(prefix string) (CSR, error) { return a.CSRWith(prefix+"data", prefix) }

// CSRWith is [Archive.CSR] for values in an array of any name.
func (a *Archive) CSRWith(valuesName, prefix string) (CSR, error) {
	const largestExact = 1 << 53
	values, _, err := a.Numbers(valuesName)
	if err != nil {
		return CSR{}, err
	}
	index, err := a.Indices(prefix + "indices")
	if err != nil {
		return CSR{}, err
	}
	start, err := readWhole[int](a, prefix+"indptr", min(largestExact, math.MaxInt))
	if err != nil {
		return CSR{}, err
	}
	spansValues := len(start) > 0 && start[0] == 0 && start[len(start)-1] == len(values)
	if !spansValues || !slices.IsSorted(start) || len(index) != len(values) {
		return CSR{}, fmt.Errorf(
			"%sindptr: row starts must rise from 0 to the number of values, with an index for each value", prefix)
	}
	return CSR{Start: start, Index: index, Values: values}, nil
}

// readWhole reads an array of whole numbers from 0 to most.
func readWhole[T int | int32](a *Archive, name string, most T) ([]T, error) {
	var numbers []float64
	values, _, err := readAll(a, name, func(values []T, h Header, raw []byte) ([]T, error) {
		if !h.IsNumeric() {
			return nil, errStrings
		}
		numbers = h.AppendNumbers(numbers[:0], raw)
		for _, x := range numbers {
			if x < 0 || x > float64(most) || x != float64(T(x)) {
				return nil, fmt.Errorf("%v is not a whole number from 0 to %d", x, most)
			}
			values = append(values, T(x))
		}
		return values, nil
	})
	return values, err
}

// readAll has a function append an array's elements, some at a time. It first
// allocates for no more than the archive's size, so a false shape costs no memory.
func readAll[T any](a *Archive, name string, add func(values []T, h Header, raw []byte) ([]T, error),
) (values []T, shape []int, err error) {
	h, body, err := a.Open(name)
	if err != nil {
		return nil, nil, err
	}
	defer body.Close()
	values = make([]T, 0, min(int64(h.Bytes()), a.size)/int64(h.Size))
	for raw, err := range h.Elements(body) {
		if err == nil {
			values, err = add(values, h, raw)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return values, h.Shape, nil
}
