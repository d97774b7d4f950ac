package npy_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/internal/format/npy"
	"github.com/kernwright/kernwright/internal/testkit"
)

// numpy.save wrote this for numpy.array([[1, -2], [3, 4]], dtype="<i4").
var saved = "\x93NUMPY\x01\x00v\x00{'descr': '<i4', 'fortran_order': False, 'shape': (2, 2), }" + strings.Repeat(" ", 58) + "\n" +
	"\x01\x00\x00\x00\xfe\xff\xff\xff\x03\x00\x00\x00\x04\x00\x00\x00"

func TestReadsWhatNumPyWrites(t *testing.T) {
	values, shape, err := npy.Read[int32](strings.NewReader(saved), 0)
	if err != nil || !slices.Equal(values, []int32{1, -2, 3, 4}) || !slices.Equal(shape, []int{2, 2}) {
		t.Errorf("read %v of shape %v, %v", values, shape, err)
	}
}

func TestRoundTrip(t *testing.T) {
	for _, n := range []int{0, 1, 150000} {
		want := make([]float64, n)
		for i := range want {
			want[i] = 1 / float64(i+1)
		}
		var b bytes.Buffer
		testkit.Must(0, npy.Write(&b, []int{n}, want[:n/3], want[n/3:]))
		aligned := (b.Len()-8*n)%64 == 0
		if got, _, err := npy.Read[float64](&b, 100); err != nil || !slices.Equal(got, want) || !aligned {
			t.Errorf("%d values: %v, aligned %v", n, err, aligned)
		}
	}
}

func TestDamage(t *testing.T) {
	for text, want := range map[string]string{
		saved[:5]:                               "not a NumPy array",
		saved[:40]:                              "header is cut short",
		saved[:len(saved)-1]:                    "more than the data",
		saved + "x":                             "less than the data",
		strings.Replace(saved, "<i4", "<f4", 1): "type <i4",
		strings.Replace(saved, "(2, 2), }           ", "(999999999999,1), } ", 1): "more than the data",
	} {
		_, _, err := npy.Read[int32](strings.NewReader(text), 1000)
		testkit.WantError(t, err, want)
	}
}
