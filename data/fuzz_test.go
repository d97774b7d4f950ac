package data_test

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
)

// wantRowsOrError checks that any bytes give finite rows, or an error that names the file.
func wantRowsOrError(t *testing.T, text string) {
	got, err := contents(text, data.ReadOptions{})
	if err != nil && !strings.HasPrefix(err.Error(), "f:") {
		t.Errorf("the error names no file: %v", err)
	}
	if features, _, _ := strings.Cut(got, "]]"); strings.ContainsAny(features, "NI") {
		t.Errorf("a feature is not finite: %s", features)
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		table,
		zipped(table),
		"a;b\n1,5;x\n2;y\n",
		"t\n# c\n a b\n1 2 3\n",
		"a,b\r\"1\r\",2\r\n3,4\r",
		"\xff\xfea\x00,\x00b\x00\n\x001\x00,\x002\x00",
		"d,y\n31 Jan 24 6:00 PM,1\n1/2/2024T1:00+0100,2\n",
		small(f, "hugeidx"),
		small(f, "qid"),
		idx(0x0e, []uint32{1, 1}, "12345678"),
	} {
		f.Add(seed)
	}
	for _, name := range []string{
		"table.csv", "c.npy", "cube.npy", "labels.npy", "xy.npz", "coo.npz", "types.parquet", "table.xlsx",
	} {
		f.Add(fixture(name))
	}
	f.Fuzz(wantRowsOrError)
}

// fuzzInside replaces one file of an archive at a time, as a zip's checksums would
// keep the fuzzer from what is inside. Each file is a seed.
func fuzzInside(f *testing.F, archive string, check func(t *testing.T, changed string)) {
	files := unzipped(archive)
	for i, file := range files.File {
		f.Add(uint(i), testkit.Must(fs.ReadFile(files, file.Name)))
	}
	f.Fuzz(func(t *testing.T, which uint, replacement []byte) {
		replaced := files.File[which%uint(len(files.File))].Name
		check(t, rezipped(archive, func(name string, content []byte) []byte {
			if name == replaced {
				return replacement
			}
			return content
		}))
	})
}

func FuzzWorkbook(f *testing.F) { fuzzInside(f, fixture("table.xlsx"), wantRowsOrError) }

func FuzzSparseArrays(f *testing.F) { fuzzInside(f, fixture("csr.npz"), wantRowsOrError) }

// A date that package time writes is read back as that day.
func FuzzDate(f *testing.F) {
	f.Add(int32(19753), "31 Jan 2024 6:00 PM +01:00")
	f.Fuzz(func(t *testing.T, day int32, other string) {
		when := time.Unix(int64(day%100000)*86400, 0).UTC()
		for _, layout := range []string{time.DateOnly, time.RFC3339, "2 Jan 2006", "January 2, 2006", "02.01.2006"} {
			got := feature(data.ReadOptions{Keep: []string{"x"}}, when.Format(layout), when.Format(layout))
			if want := fmt.Sprintf("[[%v] [%[1]v]]", float64(day%100000)); got != want {
				t.Errorf("%s was read as %s, want %s", when.Format(layout), got, want)
			}
		}
		got := feature(data.ReadOptions{}, "2024-01-30", "2024-01-31", other)
		if strings.HasPrefix(got, "[[") && strings.ContainsAny(got, "NI") {
			t.Errorf("%q was read as %s", other, got)
		}
	})
}
