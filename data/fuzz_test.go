package data_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
)

// Whatever the bytes, reading gives finite rows or an error that names the file.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{table, "a;b\n1,5;x\n2;y\n", "t\n# c\n a b\n1 2 3\n", small(f, "hugeidx"), small(f, "qid"), idx(0x0e, []uint32{1, 1}, "12345678"), zipped(table)} {
		f.Add(seed)
	}
	f.Add("d,y\n31 Jan 24 6:00 PM,1\n1/2/2024T1:00+0100,2\n")
	for _, name := range []string{"table.csv", "c.npy", "cube.npy", "labels.npy", "xy.npz", "coo.npz", "types.parquet"} {
		f.Add(fixture(name))
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := contents(text, data.ReadOptions{})
		if err != nil && !strings.HasPrefix(err.Error(), "f:") {
			t.Errorf("the error names no file: %v", err)
		}
		if features, _, _ := strings.Cut(got, "]]"); strings.ContainsAny(features, "NI") {
			t.Errorf("a feature is not finite: %s", features)
		}
	})
}

func FuzzNumber(f *testing.F) {
	f.Add("-0.12345678901234567e-3")
	f.Add("1.2345678:")
	f.Fuzz(func(t *testing.T, text string) {
		want, err := strconv.ParseFloat(text, 64)
		if got := data.Text(text); err == nil && strings.Trim(text, "+-.0123456789eE") == "" && !strings.Contains(text, "_") && got != data.Number(want) {
			t.Errorf("%q was read as %v, want %v", text, got, want)
		}
	})
}

// A zip's checksums would keep the fuzzer from the arrays inside, so it gets them loose.
func FuzzSparseArrays(f *testing.F) {
	names := []string{"format.npy", "shape.npy", "data.npy", "indices.npy", "indptr.npy"}
	whole := fixture("csr.npz")
	archive := testkit.Must(zip.NewReader(strings.NewReader(whole), int64(len(whole))))
	for i, name := range names {
		f.Add(uint(i), testkit.Must(fs.ReadFile(archive, name)))
	}
	f.Fuzz(func(t *testing.T, which uint, array []byte) {
		var b bytes.Buffer
		w := zip.NewWriter(&b)
		for i, name := range names {
			content := array
			if uint(i) != which%uint(len(names)) {
				content = testkit.Must(fs.ReadFile(archive, name))
			}
			testkit.Must(testkit.Must(w.CreateHeader(&zip.FileHeader{Name: name})).Write(content))
		}
		testkit.Must(0, w.Close())
		if _, err := read(b.String(), data.ReadOptions{}); err != nil && !strings.HasPrefix(err.Error(), "f:") {
			t.Errorf("the error names no file: %v", err)
		}
	})
}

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
		if got := feature(data.ReadOptions{}, "2024-01-30", "2024-01-31", other); strings.HasPrefix(got, "[[") && strings.ContainsAny(got, "NI") {
			t.Errorf("%q was read as %s", other, got)
		}
	})
}
