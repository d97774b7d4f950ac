package npy_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/internal/format/npy"
	"github.com/kernwright/kernwright/internal/testkit"
)

// numpy.save wrote this for numpy.array([[1, -2], [3, 4]], dtype="<i4").
var saved = "\x93NUMPY\x01\x00v\x00{'descr': '<i4', 'fortran_order': False, 'shape': (2, 2), }" +
	strings.Repeat(" ", 58) + "\n" + "\x01\x00\x00\x00\xfe\xff\xff\xff\x03\x00\x00\x00\x04\x00\x00\x00"

const sizeLimit = 2 << 20

func archiveOf(arrays map[string]string) *npy.Archive {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for name, array := range arrays {
		testkit.Must(io.WriteString(testkit.Must(w.Create(name+".npy")), array))
	}
	testkit.Must(0, w.Close())
	size := int64(file.Len())
	return npy.NewArchive(testkit.Must(zip.NewReader(bytes.NewReader(file.Bytes()), size)), size, sizeLimit)
}

func vector[T npy.Element](values ...T) string {
	var b strings.Builder
	testkit.Must(0, npy.Write(&b, []int{len(values)}, values))
	return b.String()
}

func TestReadsWhatNumPyWrites(t *testing.T) {
	for array, want := range map[string]string{
		saved: "[1 -2 3 4] [2 2]",
		strings.Replace(saved, "False", "True ", 1): "[1 3 -2 4] [2 2]",
	} {
		values, shape, err := archiveOf(map[string]string{"a": array}).Numbers("a")
		if got := fmt.Sprint(values, shape); got != want || err != nil {
			t.Errorf("read %s, %v; want %s", got, err, want)
		}
	}
}

func TestRoundTrip(t *testing.T) {
	for _, n := range []int{0, 1, 150000} {
		want := make([]float64, n)
		for i := range want {
			want[i] = 1 / float64(i+1)
		}
		var b strings.Builder
		testkit.Must(0, npy.Write(&b, []int{n}, want[:n/3], want[n/3:]))
		aligned := (b.Len()-8*n)%64 == 0
		got, _, err := archiveOf(map[string]string{"a": b.String()}).Numbers("a")
		if err != nil || !slices.Equal(got, want) || !aligned {
			t.Errorf("%d values: %v, aligned %v", n, err, aligned)
		}
	}
}

func TestDamage(t *testing.T) {
	huge := strings.Replace(saved, "(2, 2), }           ", "(999999999999,1), } ", 1)
	for _, c := range []struct{ array, want string }{
		{array: saved[:5], want: "a: not a NumPy array"},
		{array: saved[:40], want: "header is cut short"},
		{array: saved[:len(saved)-1], want: "more than the data"},
		{array: saved + "x", want: "less than the data"},
		{array: strings.Replace(saved, "<i4", "<c4", 1), want: "not one of real numbers"},
		{array: strings.Replace(saved, "<i4", "<U1", 1), want: "holds strings"},
		{array: huge, want: "more than the data"},
		{array: vector(make([]float64, sizeLimit/8+1)...), want: "more than the limit"},
	} {
		_, _, err := archiveOf(map[string]string{"a": c.array}).Numbers("a")
		testkit.WantError(t, err, c.want)
	}
}

func TestCSR(t *testing.T) {
	read := func(indices, starts string) (npy.CSR, error) {
		arrays := map[string]string{"m_data": vector(0.5, 2), "m_indices": indices, "m_indptr": starts}
		return archiveOf(arrays).CSR("m_")
	}
	columns, starts := vector[int32](3, 1), vector[int64](0, 1, 1, 2)
	for _, indices := range []string{columns, vector[int64](3, 1), vector[float64](3, 1)} {
		if got := fmt.Sprint(testkit.Must(read(indices, starts))); got != "{[0 1 1 2] [3 1] [0.5 2]}" {
			t.Errorf("read %s", got)
		}
	}
	for _, c := range []struct{ indices, starts, want string }{
		{indices: vector(3, 0.5), starts: starts, want: "m_indices: 0.5 is not a whole number"},
		{indices: vector[int32](3, -1), starts: starts, want: "m_indices: -1 is not"},
		{indices: vector[int64](3, 1<<31), starts: starts, want: "is not a whole number from 0 to 2147483647"},
		{indices: vector[int32](3), starts: starts, want: "an index for each value"},
		{indices: columns, starts: vector[int64](0, 2, 1, 2), want: "m_indptr: row starts must rise"},
		{indices: columns, starts: vector[int64](0, 1), want: "row starts must rise"},
	} {
		_, err := read(c.indices, c.starts)
		testkit.WantError(t, err, c.want)
	}
}
