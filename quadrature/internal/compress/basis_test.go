package compress

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/learn/distil"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

// encodedShops returns the training rows of shopsModel, and as many new ones.
func encodedShops() *data.Matrix {
	x, _, err := shopsModel().Parts().Encoding.Apply(shops(2 * shopsTrained))
	return testkit.Must(x, err)
}

func TestABasisHoldsEveryProjectionAndGivesItBack(t *testing.T) {
	full, x := shopsModel().Parts(), encodedShops()
	b := newBasis(full, rows.Views(x)[:shopsTrained])
	if len(b.features) == 0 || len(b.numbers) == 0 || len(b.waves) == 0 {
		t.Fatalf("the basis lacks a kind of input: %+v", b)
	}
	inputs := b.apply(x)
	for member, e := range full.Expansions() {
		d := e.Projection.Coordinates()
		layer := &distil.Layer{Shift: slices.Repeat([]float64{0.5}, d)}
		for _, row := range rows.Views(rows.Reshape(b.mapOf(e.Projection), d, 0, false)) {
			layer.Map = append(layer.Map, row.Values)
		}
		back, shift := b.projection(layer)
		want, got := projected(e.Projection, x), projected(back, x)
		for i, row := range rows.Views(inputs) {
			point := make([]float64, d)
			for input, v := range row.All() {
				floats.AddScaled(point, v, layer.Map[input])
			}
			if len(row.Values) > b.entries() || !floats.EqualApprox(point, want.Row(i).Values, 1e-10) {
				t.Fatalf("member %d, row %d: the inputs %v give %v, want %v", member, i, row, point, want.Row(i))
			}
			floats.Add(point, layer.Shift)
			floats.Sub(point, shift)
			if !floats.EqualApprox(point, got.Row(i).Values, 1e-10) {
				t.Fatalf("member %d, row %d: the projection gives %v, want %v", member, i, got.Row(i), point)
			}
		}
	}
}

func TestCrossedRowsAreMadeOfWholeCells(t *testing.T) {
	columns := columnsOf(shopsModel().Parts().Encoding)
	_, features := encodedShops().Dims()
	if len(columns) != 4 || columns[3].to != features || columns[2].to-columns[2].from != 2 {
		t.Fatalf("the columns of %d features are %+v", features, columns)
	}
	cell := func(row data.Row, c column) (values []float64) {
		for feature := c.from; feature < c.to; feature++ {
			values = append(values, rows.At(row, feature))
		}
		return values
	}
	for _, sparse := range []bool{false, true} {
		const draws = 100
		x := rows.Reshape(encodedShops(), features, 0, sparse)
		given, rng := rows.Views(x), testkit.Rand(1)
		crossed := data.Row{Index: []int32{}}
		novel := 0
		for origin := range draws {
			crossOver(rng, &crossed, x, columns, origin, []int{100, 101, 102})
			for _, c := range columns {
				got := cell(crossed, c)
				newLevel := c.levels > 0 && floats.Norm(got, 1) == 0
				hasCell := func(row data.Row) bool { return slices.Equal(cell(row, c), got) }
				if !newLevel && !slices.ContainsFunc(given, hasCell) {
					t.Fatalf("no row has %v in the column %+v", got, c)
				}
			}
			if !newRowIndex(given).has(crossed) {
				novel++
			}
		}
		if novel < draws/2 {
			t.Errorf("only %d of %d rows are new", novel, draws)
		}
	}
}

func TestKnotsAreBothEndsOfEveryRampOnce(t *testing.T) {
	ramp := func(foot, top float64) model.Unit {
		return model.Unit{Slope: 1 / (top - foot), Offset: -foot / (top - foot)}
	}
	flat := model.Unit{Offset: 0.5}
	ramps := []model.Unit{ramp(-0.7, 0), ramp(-0.7, -0.3), ramp(-0.3, 0), ramp(-0.5, -0.499999), ramp(-0.1, -0.2), flat}
	want := []float64{-0.7, -0.5, -0.499999, -0.3, -0.2, -0.1, 0}
	if got := knotsOf(ramps); !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("the knots are %v, want %v", got, want)
	}
}
