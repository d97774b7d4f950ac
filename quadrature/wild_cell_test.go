package quadrature_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature"
)

// normalTable returns 200 seeded rows of u, v and y = u + v, in which u has the given mean, and then more lines.
func normalTable(seed uint64, mean float64, more string) *data.Dataset {
	r := rand.New(rand.NewPCG(seed, 4))
	text := []byte("u,v,y\n")
	for range 200 {
		u, v := mean+r.NormFloat64(), r.NormFloat64()
		text = fmt.Appendf(text, "%.3f,%.3f,%.3f\n", u, v, u+v)
	}
	return testkit.Must(data.Read(strings.NewReader(string(text)+more), "f", data.ReadOptions{}))
}

func TestAWildCellDoesNotSpoilAGrownModel(t *testing.T) {
	for _, wild := range []string{"99999,0.5,1\n", "0.5,0.5,99999\n"} {
		m, _, err := quadrature.Grow(t.Context(), normalTable(1, 0, wild), quadrature.Settings{Atoms: 6})
		e := testkit.Must(testkit.Must(m, err).Evaluate(t.Context(), normalTable(2, 0, ""), model.PredictOptions{}))
		if *e.Regression.R2 < 0.95 {
			t.Errorf("with %q, R2 is %v", wild, *e.Regression.R2)
		}
	}
}

func TestAWildCellDoesNotHideAShift(t *testing.T) {
	shifted := normalTable(2, 1, "99999,0.5,99999\n")
	c := testkit.Must(quadrature.Compare(t.Context(), normalTable(1, 0, ""), shifted,
		quadrature.CompareSettings{Permutations: 99}))
	if c.PValue > 0.02 {
		t.Errorf("the p-value is %v", c.PValue)
	}
}

func TestThinningPassesOverTotals(t *testing.T) {
	settings := quadrature.ThinSettings{Points: 5}
	want := testkit.Must(quadrature.Thin(t.Context(), normalTable(1, 9, ""), settings))
	got := testkit.Must(quadrature.Thin(t.Context(), normalTable(1, 9, "Total,,1800\n"), settings))
	if !slices.Equal(got.Rows, want.Rows) || got.MMD != want.MMD {
		t.Errorf("got the rows %v, want %v", got.Rows, want.Rows)
	}
}
