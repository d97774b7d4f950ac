package data_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/testkit"
)

// withColumn returns a table of 200 rows: a column with the given cells, a feature x, and a target y.
func withColumn(name string, cell func(i int) any) string {
	var text strings.Builder
	text.WriteString(name + ",x,y\n")
	for i := range 200 {
		fmt.Fprintf(&text, "%v,%d.5,%c\n", cell(i), i%7, 'a'+i/100)
	}
	return text.String()
}

func cycle(cells ...string) func(int) any { return func(i int) any { return cells[i%len(cells)] } }

// ifRow gives one cell to every nth row, and the row's number and a half to the others.
func ifRow(n int, cell func(int) any) func(int) any {
	return func(i int) any {
		if i%n == n-1 {
			return cell(i)
		}
		return float64(i) + 0.5
	}
}

func TestWhatAColumnBecomes(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	shuffled, filtered := r.Perm(200), r.Perm(600)
	prefix := cycle("", "", "", "PC ")
	for _, c := range []struct {
		about, name string
		cell        func(i int) any
		want        string // its kind, or the error
	}{
		{"a counter from 0", "row", func(i int) any { return i }, "unused"},
		{"a counter from 1", "No", func(i int) any { return i + 1 }, "unused"},
		{"a shuffled counter", "n", func(i int) any { return shuffled[i] }, "unused"},
		{"a filtered counter", "n", func(i int) any { return filtered[i] }, "unused"},
		{"an index with repeats", "", func(i int) any { return i % 10 }, "unused"},
		{"an index saved twice", "Unnamed: 0.1", func(i int) any { return i / 3 }, "unused"},
		{"years", "year", func(i int) any { return 1820 + i }, "number"},
		{"a grid", "seconds", func(i int) any { return 5 * i }, "number"},
		{"whole amounts", "paid", func(int) any { return r.IntN(1000) }, "number"},
		{"customers", "customerid", func(i int) any { return 7000 + 3*i }, "unused"},
		{"patients", "patient_id", func(i int) any { return 500 + i/5 }, "unused"},
		{"patients as text", "PatientID", func(i int) any { return "p" + strconv.Itoa(i/5) }, "unused"},
		{"numbered patients", "Patient No.", func(i int) any { return 500 + i/5 }, "unused"},
		{"subjects", "Subject", func(i int) any { return 500 + i/5 }, "unused"},
		{"school subjects", "subject", cycle("art", "music", "physics"), "category"},
		{"stores", "store_id", func(i int) any { return 10 + i%8 }, "category"},
		{"a measured index", "index", func(i int) any { return float64(i%9) / 4 }, "number"},
		{"rounding errors", "dose", cycle("0.3", "0.30000000000000004"), "unused"},
		{"rounded zeros", "rest", cycle("0", "5.551115123125783e-17", "-3.3306690738754696e-16"), "unused"},
		{"a float32 copy", "dose", cycle("0.3", "0.30000001192092896"), "unused"},
		{"tiny numbers", "mass", cycle("1e-20", "2e-20"), "number"},
		{"close whole numbers", "time", cycle("1700000000000000", "1700000000000001"), "number"},
		{"codes", "c", cycle("01", "02", "red", "green"), "category"},
		{"tickets", "ticket", func(i int) any { return fmt.Sprint(prefix(i), 1000+i) }, "unused"},
		{"a stray word", "area", ifRow(150, cycle("oops")), `cannot read "oops"`},
		{"marks for gaps", "area", ifRow(3, cycle("none", "unknown")), `cannot read "none"`},
		{"some units", "area", ifRow(3, func(i int) any { return fmt.Sprint(i, " m2") }), `cannot read "2 m2"`},
	} {
		d := testkit.Must(read(withColumn(c.name, c.cell), data.ReadOptions{}))
		e, _, err := data.FitEncoding(d, data.AutoScale)
		got := fmt.Sprint(err)
		if err == nil {
			got = e.Inputs()[0].Kind
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.about, got, c.want)
		}
	}
}

func TestACounterIsAFeatureIfKeptOrAlone(t *testing.T) {
	text := withColumn("t", func(i int) any { return i })
	for _, options := range []data.ReadOptions{{Keep: []string{"t"}}, {Ignore: []string{"x"}}} {
		e, _, err := data.FitEncoding(testkit.Must(read(text, options)), data.AutoScale)
		if err != nil || e.Inputs()[0].Kind != "number" {
			t.Errorf("%+v: got %v, %v", options, e, err)
		}
	}
}

func TestAnIdentifierWithFewRowsEachGroupsThem(t *testing.T) {
	patients := withColumn("patient_id", func(i int) any { return 900 - i/5 })
	for _, options := range []data.ReadOptions{{}, {Ignore: []string{"patient_id"}}} {
		column, groups := dataops.IdentifierGroups(testkit.Must(read(patients, options)))
		if column != "patient_id" || !slices.Equal(groups[3:7], []int{0, 0, 1, 1}) || groups[199] != 39 {
			t.Errorf("%+v: got %q, %v", options, column, groups)
		}
	}
	stores := withColumn("store_id", cycle("1", "2"))
	serials := withColumn("id", func(i int) any { return i })
	for _, text := range []string{stores, serials} {
		if column, groups := dataops.IdentifierGroups(testkit.Must(read(text, data.ReadOptions{}))); groups != nil {
			t.Errorf("%q groups the rows", column)
		}
	}
}

func TestGapsGetAnIndicator(t *testing.T) {
	for _, c := range []struct {
		text  string
		scale data.Scale
		want  string
	}{
		{"a,y\n1,u\n3,u\nNA,v\n", data.AutoScale, "[[-1 0] [1 0] [0 2]]"},
		{"a,y\n1,u\n3,u\nNA,v\n", data.Standard, "[[-1] [1] [0]]"},
		{"a,y\nyes,u\nno,u\nNA,v\n", data.AutoScale, "[[1 0] [-1 0] [0 2]]"},
		{"a,y\n1,u\n1,u\nNA,v\n", data.AutoScale, "[[0 0] [0 0] [0 2]]"},
		{"a,y\n1,u\n1,u\nNA,v\n", data.Standard, "[[1] [1] [0]]"},
	} {
		x, _, _ := fitted(t, c.text, c.scale).Apply(testkit.Must(read(c.text, data.ReadOptions{})))
		if got := fmt.Sprint(testkit.Rows(x)); got != c.want {
			t.Errorf("%q, %v: got %s, want %s", c.text, c.scale, got, c.want)
		}
	}
}

func TestTheFirstReleasesRulesLastThroughARefit(t *testing.T) {
	const text = "patient_id,a,w,y\n1,1,5,u\n1,3,1,u\n1,NA,1,v\n3,NA,1,v\n3,NA,1,v\n3,NA,1,v\n"
	d := testkit.Must(read(text, data.ReadOptions{WeightColumn: "w"}))
	e, _, _ := data.FitEncoding(dataops.AsRelease1(d), data.AutoScale)
	x, _, _ := testkit.Must(dataops.Refit(e, d)).Apply(d)
	if got := fmt.Sprintf("%.6g", testkit.Rows(x)[:4]); got != "[[-1 -1] [-1 1] [-1 0] [1 0]]" {
		t.Errorf("got %s", got)
	}
}
