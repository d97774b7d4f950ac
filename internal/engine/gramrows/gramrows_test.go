package gramrows

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/format/npy"
	"github.com/kernwright/kernwright/internal/testkit"
)

func TestBlocksMatchTheKernelOnAnyThreads(t *testing.T) {
	rng := testkit.Rand(1)
	for _, fill := range [][2]float64{{1, 1}, {0.2, 0.2}, {1, 0.2}, {0.2, 1}} {
		// The rows have more features than the columns, as a LIBSVM test file may.
		m := Matrix{Rows: testkit.Matrix(rng, 29, 13, fill[0]), Columns: testkit.Matrix(rng, 2100, 11, fill[1])}
		rows, columns := testkit.Rows(m.Rows), testkit.Rows(m.Columns)
		for _, spec := range []string{"gaussian,rate=0.1,depth=3", "l1,rate=1,layer=0:1:1", "l2,rate=1", "poly,rate=0.1,offset=1"} {
			m.Kernel = testkit.Kernel(spec)
			var files [2]bytes.Buffer
			for i := range files {
				m.Threads = 1 + 4*i
				testkit.Must(0, File{Matrix: m, Format: NPY, Factor: 2}.Write(t.Context(), &files[i]))
			}
			if !bytes.Equal(files[0].Bytes(), files[1].Bytes()) {
				t.Fatalf("%s: the threads change the file", spec)
			}
			values, shape, err := npy.Read[float64](&files[0], 0)
			if err != nil || !slices.Equal(shape, []int{len(rows), len(columns)}) {
				t.Fatalf("%s: shape %v: %v", spec, shape, err)
			}
			for at, got := range values {
				if want := 2 * m.Kernel.Eval(rows[at/len(columns)], columns[at%len(columns)]); !(math.Abs(got-want) <= 1e-13) {
					t.Fatalf("%s at fill %v: value %d is %v, want %v", spec, fill, at, got, want)
				}
			}
		}
	}
}

func TestMemoryIsFarBelowTheMatrix(t *testing.T) {
	const n = 4000
	x := testkit.Matrix(testkit.Rand(2), n, 3, 1)
	f := File{Matrix: Matrix{testkit.Kernel("gaussian,rate=1"), x, x, 2}, Format: NPY, Factor: 1}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	testkit.Must(0, f.Write(t.Context(), io.Discard))
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 8*n*n/10 {
		t.Errorf("allocated %d bytes for a matrix of %d", allocated, 8*n*n)
	}
}

type fullDisk struct{ writes int }

func (d *fullDisk) Write([]byte) (int, error) {
	d.writes++
	return 0, io.ErrShortWrite
}

func TestTheFirstFailureEndsTheWork(t *testing.T) {
	values := slices.Repeat([]float64{1}, 500)
	values[70], values[300] = 1e200, 1e200
	x := testkit.Must(data.NewDense(len(values), 1, values))
	f := File{Matrix: Matrix{testkit.Kernel("linear,rate=1"), x, x, 8}, Format: CSV, Factor: 1}
	if err := f.Write(t.Context(), io.Discard); !errors.Is(err, OverflowError{70, 70}) {
		t.Errorf("got %v", err)
	}
	var disk fullDisk
	if err := f.Write(t.Context(), &disk); !errors.Is(err, io.ErrShortWrite) || disk.writes != 1 {
		t.Errorf("got %v after %d writes", err, disk.writes)
	}
}

func TestLIBSVMGetsNoSubnormalNumber(t *testing.T) {
	line, err := File{Format: LIBSVM, Factor: 1, Labels: []float64{0, -1.5}}.appendRow(nil, 1, []float64{1e-310, 0.1})
	if got := fmt.Sprintf("%s%v", line, err); got != "-1.5 0:2 1:0 2:0.1\n<nil>" {
		t.Errorf("got %q", got)
	}
}
