package data_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/testkit"
)

func unlabelled(name, text string, options data.ReadOptions) *data.Dataset {
	options.NoTarget = true
	return testkit.Must(data.Read(strings.NewReader(text), name, options))
}

func unscaledRows(d *data.Dataset) (string, error) {
	encoding, _, err := data.FitEncoding(d, data.NoScale)
	if err != nil {
		return "", err
	}
	x, _, err := encoding.Apply(d)
	return fmt.Sprint(testkit.Rows(x)), err
}

func TestNoTargetMakesEveryColumnAFeature(t *testing.T) {
	d := unlabelled("a.csv", "x,y\n1,2\n3,4\n", data.ReadOptions{})
	if got := testkit.Must(unscaledRows(d)); got != "[[1 2] [3 4]]" {
		t.Errorf("got the rows %s", got)
	}
	_, err := d.Target()
	testkit.WantError(t, err, "no target")
	testkit.WantError(t, data.ReadOptions{NoTarget: true, Target: "y"}.Check(), "Target")
}

func TestJoin(t *testing.T) {
	for _, c := range []struct{ name, a, b, want string }{
		{"by name", "x,y\n1,2\n3,4\n", "Y,x\n6,5\n", "[[1 2] [3 4] [5 6]]"},
		{"by position", "1.5,2\n3,4\n", "p,q\n5,6\n", "[[1.5 2] [3 4] [5 6]]"},
		{"constant in each", "x,y\n1,7\n2,7\n", "x,y\n1,8\n2,8\n", "[[1 7] [2 7] [1 8] [2 8]]"},
		{"categories of both", "x,c\n1,red\n2,red\n", "x,c\n1,blue\n", "[[1 0 1] [2 0 1] [1 1 0]]"},
		{"shared identifiers", "id,x\n1,5\n2,6\n", "id,x\n1,7\n2,8\n", "[[5] [6] [7] [8]]"},
		{"an index in one", "x,y\n1,2\n3,4\n5,6\n", "id,x,y\n1,7,8\n2,9,0\n", "[[1 2] [3 4] [5 6] [7 8] [9 0]]"},
		{"arrays of two widths", "1 1:2\n", "-1 2:3\n", "[[2 0] [0 3]]"},
		{"a table and an array", "p,q\n5,6\n", "1 1:2 2:3\n", "[[5 6] [2 3]]"},
		{"an array's records", "1 1:2 2:3\n", "1,2,label\n5,6,-1\n", "[[2 3] [5 6]]"},
		{"wider than an array", "1 1:2\n", "p,q\n5,6\n", "b:2: 2 columns, but a has 1 features"},
		{"a column too few", "x,y\n1,2\n3,4\n", "x\n5\n", `b:1: no column matches "y" of a`},
		{"a column too many", "x\n1\n3\n", "x,y\n5,6\n", `a:1: no column matches "y" of b`},
		{"a position too many", "1.5,2\n3,4\n", "5,6,7\n", "b:1: 3 columns, but a has 2"},
		{"a bad cell", "x\n1\n2\n3\n4\n", "x\n5\noops\n6\n", `b:3: column "x": cannot read "oops"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			a, b := unlabelled("a", c.a, data.ReadOptions{}), unlabelled("b", c.b, data.ReadOptions{})
			joined, err := dataops.Join(a, b)
			if !strings.HasPrefix(c.want, "[") {
				testkit.WantError(t, err, c.want)
			} else if got := testkit.Must(unscaledRows(testkit.Must(joined, err))); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestChoosingColumnsLeavesTheOriginal(t *testing.T) {
	d := testkit.Must(data.Read(strings.NewReader("x,w,z,y\n1,2,3,4\n5,6,7,8\n"), "a", data.ReadOptions{}))
	options := data.ReadOptions{WeightColumn: "w", Ignore: []string{"3"}}
	pair, _, err := dataops.MatchPair([2]*data.Dataset{d, d}, options)
	chosen := testkit.Must(pair, err)[0]
	for set, want := range map[*data.Dataset]string{d: "[[1 2 3 4] [5 6 7 8]]", chosen: "[[1 4] [5 8]]"} {
		if got := testkit.Must(unscaledRows(testkit.Must(dataops.Join(set)))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if !slices.Equal(chosen.Weights(), []float64{2, 6}) || d.Weights() != nil {
		t.Errorf("got the weights %v and %v", chosen.Weights(), d.Weights())
	}
}

func TestRecords(t *testing.T) {
	for _, c := range []struct {
		text    string
		options data.ReadOptions
		want    string
	}{
		{
			text:    "code;x;w\n001;1,25;1\n007;2,50;2\n",
			options: data.ReadOptions{Keep: []string{"code", "x"}, WeightColumn: "w"},
			want:    "[code x] [[007 2.50]]",
		},
		{text: "1 1:2\n-1 3:0.5\n", want: "[1 2 3 label] [[0 0 0.5 -1]]"},
	} {
		d := unlabelled("a", c.text, c.options)
		header, records, err := d.Records([]int{1})
		if got := fmt.Sprint(header, records); got != c.want || err != nil {
			t.Errorf("got %s, %v, want %s", got, err, c.want)
		}
		_, _, err = d.Records([]int{2})
		testkit.WantError(t, err, "no row")
	}
}

func TestAChoiceMayNameAColumnOfOnlyOneOfAPair(t *testing.T) {
	const plain, weighted = "x,y\n1,2\n3,4\n", "x,y,weight\n1,2,5\n3,4,6\n"
	for _, c := range []struct {
		name, a, b string
		options    data.ReadOptions
		want       string // the weights of each and the notes, or the error
	}{
		{name: "added weights", a: plain, b: weighted, want: `[] [5 6] [b: column "weight" holds the rows' weights]`},
		{name: "weights in both", a: weighted, b: weighted, want: "[] [] []"},
		{"ignored weights", plain, weighted, data.ReadOptions{Ignore: []string{"weight"}}, "[] [] []"},
		{"replaced weights", "w,x,y\n7,1,2\n8,3,4\n", weighted, data.ReadOptions{WeightColumn: "1"}, "[7 8] [5 6]"},
		{"ignored lists", fixture("types.parquet"), "1 1:2\n", data.ReadOptions{Ignore: []string{"list"}}, "[] [] []"},
		{"in neither", plain, plain, data.ReadOptions{Keep: []string{"z"}}, "a: Keep=z: no such column"},
	} {
		c.options.NoTarget = true
		a := testkit.Must(dataops.ReadOneOfPair(strings.NewReader(c.a), "a", c.options))
		b := testkit.Must(dataops.ReadOneOfPair(strings.NewReader(c.b), "b", c.options))
		pair, notes, err := dataops.MatchPair([2]*data.Dataset{a, b}, c.options)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(pair[0].Weights(), pair[1].Weights(), notes)
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
