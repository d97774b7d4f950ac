package gramfile

import (
	"bytes"
	"errors"
	"io"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/format/npy"
	"github.com/kernwright/kernwright/internal/testkit"
)

// matrixOf takes the rows as they are, with no encoding.
func matrixOf(spec string, down, across *data.Matrix, s Settings) *Matrix {
	return &Matrix{
		Kernel:   testkit.Kernel(spec),
		settings: s,
		rows:     side{data: data.FromMatrix(down), x: down},
		columns:  side{data: data.FromMatrix(across), x: across},
		factor:   1,
	}
}

func TestBlocksMatchTheKernelOnAnyThreads(t *testing.T) {
	rng := testkit.Rand(1)
	specs := []string{"gaussian,rate=0.1,depth=3", "l1,rate=1,layer=0:1:1", "l2,rate=1", "poly,rate=0.1,offset=1"}
	for _, fill := range [][2]float64{{1, 1}, {0.2, 0.2}, {1, 0.2}, {0.2, 1}} {
		// The rows have more features than the columns, as a LIBSVM test file may.
		down := testkit.Matrix(rng, 29, 13, fill[0])
		across := testkit.Matrix(rng, 2100, 11, fill[1])
		rows, columns := testkit.Rows(down), testkit.Rows(across)
		for _, spec := range specs {
			var files [2]bytes.Buffer
			for i := range files {
				m := matrixOf(spec, down, across, Settings{Format: NPY, Threads: 1 + 4*i})
				m.factor = 2
				testkit.Must(0, m.Write(t.Context(), &files[i], nil))
			}
			if !bytes.Equal(files[0].Bytes(), files[1].Bytes()) {
				t.Fatalf("%s: the threads change the file", spec)
			}
			header := testkit.Must(npy.ReadHeader(&files[0]))
			rightShape := slices.Equal(header.Shape, []int{len(rows), len(columns)}) && !header.Fortran
			if header.Type != "<f8" || !rightShape || files[0].Len() != header.Bytes() {
				t.Fatalf("%s: the header is %+v, and the body has %d bytes", spec, header, files[0].Len())
			}
			values := header.AppendNumbers(nil, files[0].Bytes())
			k := testkit.Kernel(spec)
			for at, got := range values {
				want := 2 * k.Eval(rows[at/len(columns)], columns[at%len(columns)])
				if !(math.Abs(got-want) <= 1e-13) {
					t.Fatalf("%s at fill %v: value %d is %v, want %v", spec, fill, at, got, want)
				}
			}
		}
	}
}

func TestMemoryIsFarBelowTheMatrix(t *testing.T) {
	const n = 4000
	x := testkit.Matrix(testkit.Rand(2), n, 3, 1)
	m := matrixOf("gaussian,rate=1", x, x, Settings{Format: NPY, Threads: 2})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	testkit.Must(0, m.Write(t.Context(), io.Discard, nil))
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
	m := matrixOf("linear,rate=1", x, x, Settings{Format: CSV, Threads: 8})
	err := m.Write(t.Context(), io.Discard, nil)
	if e, ok := errors.AsType[*diag.Error](err); !ok || e.Place.Row != 71 {
		t.Errorf("got %v", err)
	}
	testkit.WantError(t, err, "this row and matrix: row 71")

	var disk fullDisk
	if err := m.Write(t.Context(), &disk, nil); !errors.Is(err, io.ErrShortWrite) || disk.writes != 1 {
		t.Errorf("got %v after %d writes", err, disk.writes)
	}
}

func TestLIBSVMGetsNoSubnormalNumber(t *testing.T) {
	if got := string(appendLIBSVM(nil, -1.5, 2, []float64{1e-310, 0.1})); got != "-1.5 0:2 1:0 2:0.1\n" {
		t.Errorf("got %q", got)
	}
}
