// Package testkit holds what the tests of several packages share.
package testkit

import (
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/kernel"
)

// Must returns v, for calls that a test does not expect to fail.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Kernel parses a kernel.
func Kernel(spec string) kernel.Kernel { return Must(kernel.Parse(spec)) }

// WantError fails the test unless err's text has all the given parts.
func WantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

// Near fails the test unless got is within tolerance of want.
func Near(t testing.TB, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Fatalf("%s = %.12g, want %.12g within %.2g", what, got, want, tolerance)
	}
}

// Data returns the path of a public data file under KERNWRIGHT_DATA, and skips
// the test if that is not set.
func Data(t testing.TB, name string) string {
	t.Helper()
	folder := os.Getenv("KERNWRIGHT_DATA")
	if folder == "" {
		t.Skip("KERNWRIGHT_DATA is not set")
	}
	return filepath.Join(folder, name)
}

// Peer returns the path of one of LIBSVM's programs, or of python, in the
// environment at KERNWRIGHT_PEERS. It skips the test if that is not set.
func Peer(t testing.TB, program string) string {
	t.Helper()
	folder := os.Getenv("KERNWRIGHT_PEERS")
	if folder == "" {
		t.Skip("KERNWRIGHT_PEERS is not set")
	}
	return Must(exec.LookPath(filepath.Join(folder, "bin", program)))
}

// Rand returns a seeded generator.
func Rand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// Matrix returns random rows of length about 1, in which the given share of the
// entries is filled. It is sparse unless that share is 1.
func Matrix(rng *rand.Rand, rows, columns int, fill float64) *data.Matrix {
	var (
		start  = []int{0}
		index  []int32
		values []float64
	)
	for range rows {
		for j := range columns {
			if rng.Float64() < fill {
				index = append(index, int32(j))
				values = append(values, rng.NormFloat64()/math.Sqrt(fill*float64(columns)))
			}
		}
		start = append(start, len(values))
	}
	if fill == 1 {
		return Must(data.NewDense(rows, columns, values))
	}
	return Must(data.NewSparse(columns, start, index, values))
}

// Pixels returns rows of whole numbers from 0 to 255, each divided by 255.
func Pixels(rng *rand.Rand, rows, columns int) *data.Matrix {
	values := make([]float64, rows*columns)
	for i := range values {
		values[i] = float64(rng.IntN(256)) / 255
	}
	return Must(data.NewDense(rows, columns, values))
}

// Rows returns the rows of x in full.
func Rows(x *data.Matrix) [][]float64 {
	n, columns := x.Dims()
	rows := make([][]float64, n)
	for i := range rows {
		rows[i] = make([]float64, columns)
		for j, v := range x.Row(i).All() {
			rows[i][j] = v
		}
	}
	return rows
}

// Gram returns the kernel matrix of x, by the scalar definition.
func Gram(k kernel.Kernel, x *data.Matrix) [][]float64 {
	rows := Rows(x)
	gram := make([][]float64, len(rows))
	for i := range gram {
		gram[i] = make([]float64, len(rows))
		for j := range i + 1 {
			gram[i][j] = k.Eval(rows[i], rows[j])
			gram[j][i] = gram[i][j]
		}
	}
	return gram
}

// Wave returns a smooth function of each row of x, plus normal noise.
func Wave(rng *rand.Rand, x *data.Matrix, noise float64) []float64 {
	n, _ := x.Dims()
	y := make([]float64, n)
	for i := range y {
		var phase float64
		for j, v := range x.Row(i).All() {
			phase += v * float64(1+j%3)
		}
		y[i] = math.Sin(phase) + noise*rng.NormFloat64()
	}
	return y
}
