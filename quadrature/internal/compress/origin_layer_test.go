package compress

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/kernwright/kernwright/auto"
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

// shops returns a table with a category of many levels, one of few, a number with gaps, and a date.
func shops(n int) *data.Dataset {
	rng := testkit.Rand(1)
	var text strings.Builder
	text.WriteString("shop,kind,size,day,sales\n")
	for range n {
		shop, kind := rng.IntN(50), rng.IntN(6)
		size, day := rng.NormFloat64(), 1+rng.IntN(28)
		sales := float64(shop%7+kind+day%7) + size + rng.NormFloat64()
		cell := fmt.Sprint(size)
		if rng.IntN(10) == 0 {
			cell = ""
		}
		fmt.Fprintf(&text, "s%d,k%d,%s,2024-02-%02d,%v\n", shop, kind, cell, day, sales)
	}
	return testkit.Must(data.Read(strings.NewReader(text.String()), "shops.csv", data.ReadOptions{}))
}

const shopsTrained = 150

// shopsModel is an auto model of the first rows of shops.
var shopsModel = sync.OnceValue(func() *model.Model {
	m, _, err := auto.Fit(context.Background(), shops(shopsTrained), auto.Settings{})
	return testkit.Must(m, err)
})

func TestTrainingRowsAreFoundWhereMeanTargetsLeftThemOut(t *testing.T) {
	table := shops(3 * shopsTrained)
	fresh := seq.Range(shopsTrained, table.Len())
	parts := shopsModel().Parts()
	x, _, err := parts.Encoding.Apply(table)
	if err != nil {
		t.Fatal(err)
	}
	for member, e := range parts.Expansions() {
		parts.Expansion, parts.Blend = e, nil
		c := &compressor{full: testkit.Must(model.New(parts))}
		points, atoms := projected(e.Projection, x), newRowIndex(rows.Views(e.Atoms))
		moved := slices.DeleteFunc(seq.Range(0, shopsTrained), func(row int) bool { return atoms.has(points.Row(row)) })
		if len(moved) < 30 {
			t.Fatalf("member %d: only %d atoms differ from their rows' points", member, len(moved))
		}
		for name, want := range map[string]struct {
			rows   []int
			origin origin
		}{
			"training rows": {rows: moved, origin: trainingRows},
			"a mixture":     {rows: slices.Concat(moved[:30], fresh), origin: trainingRows},
			"new rows":      {rows: fresh, origin: unknownRows},
		} {
			s := testkit.Must(c.newSample(testkit.Must(table.Select(want.rows)), testkit.Rand(1)))
			if got := originOf(s, parts); got != want.origin {
				t.Errorf("member %d, %s: the origin is %v, want %v", member, name, got, want.origin)
			}
		}
	}
}
