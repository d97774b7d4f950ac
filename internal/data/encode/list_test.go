package encode_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/data/encode"
	"github.com/kernwright/kernwright/internal/data/read"
	"github.com/kernwright/kernwright/internal/testkit"
)

// withList reads a table, and marks the columns e[0], e[1], ... as a typed file's reader does.
func withList(text string) *dataset.Dataset {
	d := testkit.Must(read.All(strings.NewReader(text), "f", read.Options{NoTarget: true}))
	for _, c := range d.Columns {
		if strings.HasPrefix(c.Name, "e[") {
			c.List = "e"
		}
	}
	return d
}

func TestAListIsScaledAsOneBlock(t *testing.T) {
	// The elements have the variances 1, 49 and 25, whose mean is 25.
	const text = "e[0],e[1],e[2],x\n1,0,0,0\n3,14,10,1\n"
	for _, c := range []struct {
		text  string
		scale encode.Scale
		want  string
	}{
		{text, encode.AutoScale, "[[-0.2 -1.4 -1 -1] [0.2 1.4 1 1]]"},
		{text, encode.MinMax, "[[-0.857 -1 -1 -1] [-0.571 1 0.429 1]]"},
		{text, encode.NoScale, "[[1 0 0 0] [3 14 10 1]]"},
		{"e[0],e[1],x\n0,7,0\n4,7,1\n,,1\n", encode.AutoScale, "[[-1.41 0 0 -1.41] [1.41 0 0 0.707] [0 2 0 0.707]]"},
	} {
		d := withList(c.text)
		e, _, _ := encode.Fit(d, c.scale)
		for _, e := range []*encode.Encoding{e, testkit.Must(e.Refit(d))} {
			x, _, _ := e.Apply(d)
			if got := fmt.Sprintf("%.3g", testkit.Rows(x)); got != c.want {
				t.Errorf("%v: got %s, want %s", c.scale, got, c.want)
			}
		}
	}
}

func TestAListOfAnotherLengthIsRefused(t *testing.T) {
	e, _, _ := encode.Fit(withList("e[0],e[1]\n1,0\n3,14\n"), encode.AutoScale)
	_, _, err := e.Apply(withList("e[0],e[1],e[2]\n1,0,5\n"))
	testkit.WantError(t, err, `column "e": its lists have 3 numbers, but training's had 2`)
}

func TestWorkIsLinearInTheColumns(t *testing.T) {
	allocations := func(width int) float64 {
		var names []string
		for j := range width {
			names = append(names, fmt.Sprint("C", j))
		}
		row := func(cell string) string { return strings.Join(slices.Repeat([]string{cell}, width), ",") + "\n" }
		text := strings.Join(names, ",") + "\n" + row("Red") + row("red") + row("blue")
		return testing.AllocsPerRun(1, func() {
			options := read.Options{NoTarget: true, Keep: names, Categorical: names}
			d := testkit.Must(read.All(strings.NewReader(text), "f", options))
			pair, _, _ := dataset.Pair{d, d}.Choose(options.Choices())
			joined := testkit.Must(encode.Join(pair[0], pair[1]))
			e, _, _ := encode.Fit(joined, encode.AutoScale)
			_, _, err := e.Apply(joined)
			if err != nil {
				t.Error(err)
			}
		})
	}
	narrow, wide := allocations(100), allocations(800)
	if wide > 10*narrow {
		t.Errorf("%v allocations for 100 columns, and %v for 800", narrow, wide)
	}
}
